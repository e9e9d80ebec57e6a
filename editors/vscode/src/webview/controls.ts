// The controls for a shader's uniforms. What the user has set outlasts each edit.

import { element } from "./page.ts";
import type { Uniform } from "./program.ts";
import { supplyOf, type Frame, type Supply } from "./supplied.ts";

/** Those of a long array beyond this keep their first values. */
const MOST_ROWS = 128;

interface Setting {
  values: number[];
  isSupplied: boolean;
}

interface Control {
  uniform: Uniform;
  setting: Setting;
  supply: Supply | undefined;
}

const isColour = ({ name, scalar, rows, columns }: Uniform) =>
  /colou?r|tint|albedo/i.test(name) && scalar === "float" && columns === 1 && rows >= 3;

/** Zero would leave most pictures black. */
function firstValues(uniform: Uniform): number[] {
  const { rows, columns, scalar } = uniform;
  const plain = scalar === "float" && rows > 1 && !isColour(uniform) ? 0.5 : 1;
  return Array.from({ length: rows * columns }, (_, at) =>
    columns > 1 ? Number(at % rows === Math.floor(at / rows)) : plain,
  );
}

function editors({ uniform, setting: { values } }: Control, onChange: () => void): HTMLInputElement[] {
  const step = uniform.scalar === "float" ? "any" : "1";
  const refreshers: (() => void)[] = [];
  const input = (properties: Partial<HTMLInputElement>, read: () => string, write: (text: string) => void) => {
    const made = element("input", properties);
    made.value = read();
    refreshers.push(() => (made.value = document.activeElement === made ? made.value : read()));
    made.oninput = () => {
      write(made.value);
      refreshers.forEach((refresh) => {
        refresh();
      });
      onChange();
    };
    return made;
  };
  const component = (at: number, properties: Partial<HTMLInputElement>) =>
    input(
      properties,
      () => String(values[at]),
      (text) => (values[at] = Number(text) || 0),
    );
  const fields = values.map((_, at) =>
    component(at, {
      type: "number",
      step,
      ariaLabel: values.length > 1 ? `${uniform.name} ${String(at)}` : uniform.name,
    }),
  );
  if (values.length === 1) {
    const range = step === "any" ? { max: "2", step: "0.01" } : { max: "16" };
    fields.push(component(0, { type: "range", min: "0", ...range, ariaLabel: `Slide ${uniform.name}` }));
  } else if (isColour(uniform)) {
    const hex = (value: number) =>
      Math.round(Math.min(1, Math.max(0, value)) * 255)
        .toString(16)
        .padStart(2, "0");
    const channels = (text: string) =>
      [1, 3, 5].map((at) => Number((parseInt(text.slice(at, at + 2), 16) / 255).toFixed(3)));
    const read = () => `#${values.slice(0, 3).map(hex).join("")}`;
    fields.push(
      input({ type: "color", ariaLabel: `Pick ${uniform.name}` }, read, (text) =>
        values.splice(0, 3, ...channels(text)),
      ),
    );
  }
  return fields;
}

function row(control: Control, onChange: () => void): HTMLElement {
  const { uniform, setting, supply } = control;
  const fields = element("fieldset", { disabled: setting.isSupplied }, ...editors(control, onChange));
  fields.style.setProperty("--fields", String(uniform.columns > 1 ? uniform.rows : 5));
  const automatic = element("input", {
    type: "checkbox",
    checked: setting.isSupplied,
    title: "Supply it automatically",
  });
  automatic.onchange = () => {
    fields.disabled = setting.isSupplied = automatic.checked;
    onChange();
  };
  return element(
    "div",
    { className: "control" },
    element("label", { title: uniform.key }, supply ? automatic : "", uniform.name),
    fields,
  );
}

export class Controls {
  private readonly manual = element("div");
  private readonly supplied = element("details");
  private readonly settings = new Map<string, Setting>();
  private controls: Control[] = [];
  private shownKeys = "";

  readonly view = element("section", { className: "controls" }, this.manual, this.supplied);

  show(shader: string, uniforms: Uniform[], onChange: () => void): void {
    const keyOf = ({ key, scalar, rows, columns }: Uniform) => JSON.stringify([shader, key, scalar, rows, columns]);
    this.controls = uniforms.map((uniform) => {
      const supply = supplyOf(uniform);
      const setting = this.settings.get(keyOf(uniform)) ?? {
        values: firstValues(uniform),
        isSupplied: supply !== undefined,
      };
      this.settings.set(keyOf(uniform), setting);
      return { uniform, setting, supply };
    });
    const keys = `[${uniforms.map(keyOf).join()}]`;
    if (keys !== this.shownKeys) {
      this.shownKeys = keys;
      const [supplied, manual] = [this.controls.filter((it) => it.supply), this.controls.filter((it) => !it.supply)];
      const rows = (controls: Control[]) => controls.slice(0, MOST_ROWS).map((control) => row(control, onChange));
      this.manual.replaceChildren(...rows(manual));
      this.supplied.replaceChildren(
        element("summary", {}, `Supplied automatically (${String(supplied.length)})`),
        ...rows(supplied),
      );
      this.supplied.hidden = supplied.length === 0;
    }
  }

  apply(frame: Frame): void {
    for (const { uniform, setting, supply } of this.controls) {
      uniform.write(supply && setting.isSupplied ? supply(frame) : setting.values);
    }
  }
}
