// The TextMate grammars, in the tokeniser that VS Code itself has.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

interface Grammar {
  tokenizeLine(
    line: string,
    state: unknown,
  ): { ruleStack: unknown; tokens: { startIndex: number; endIndex: number; scopes: string[] }[] };
}

interface TextMate {
  Registry: new (options: object) => { loadGrammar(scope: string): Promise<Grammar> };
}

interface Oniguruma {
  loadWASM(bytes: Buffer): Promise<void>;
  createOnigScanner: unknown;
  createOnigString: unknown;
}

const tools = process.env.SHADERLENS_TOOLS;
assert(tools, "SHADERLENS_TOOLS is not set; `source scripts/tools.sh` first");
const load = createRequire(join(tools, "share/code-server/lib/vscode/package.json"));
const oniguruma = load("vscode-oniguruma") as Oniguruma;
await oniguruma.loadWASM(readFileSync(load.resolve("vscode-oniguruma/release/onig.wasm")));

const folder = join(import.meta.dirname, "../../grammar");
const grammars = readdirSync(join(folder, "textmate")).map(
  (name) => JSON.parse(readFileSync(join(folder, "textmate", name), "utf8")) as { scopeName: string },
);
const registry = new (load("vscode-textmate") as TextMate).Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: (scope: string) => Promise.resolve(grammars.find((grammar) => grammar.scopeName === scope)),
});

/** The innermost scope of each character. */
async function scopesOf(language: string, text: string): Promise<string[]> {
  const grammar = await registry.loadGrammar(`source.${language}`);
  let state: unknown = null;
  return text.split("\n").flatMap((line) => {
    const { ruleStack, tokens } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const scopeAt = (at: number) => tokens.findLast((token) => token.startIndex <= at)?.scopes.at(-1) ?? "";
    return Array.from({ length: line.length + 1 }, (_, at) => scopeAt(at));
  });
}

/** In a sample, `«scope|text»` says how the scope of all of `text` begins. */
const MARK = /«([\w.-]+)\|(.*?)»/gs;

const samples: Record<string, string> = {
  glsl: `«keyword.control.directive|#version» «constant.numeric|310» «keyword.other|es»
#extension «entity.name.namespace|GL_EXT_ray_query» : «keyword.other|require»
#include «string|<a/b.glsl>»
#define «entity.name.function.preprocessor|HALF»(x) (x * «constant.numeric|.5e-1f») «comment|// goes on \\»
«comment|int here;»
«storage.modifier|layout»(«entity.other.attribute-name|binding» = «variable.other.constant|SLOT», «entity.other.attribute-name|std140») uniform «storage.type|texture2D» t;
struct «entity.name.type|Light» { «storage.type|vec3» «variable.other|vec3d»; }; «comment|/* if»
«comment|*/» void «entity.name.function|main»() { [[«entity.other.attribute-name|unroll»]] «keyword.control|for» (;;) «entity.name.function|texture2D»(t, «variable.language|gl_FragCoord».«variable.other.property|xy» «keyword.operator|+» a1.«variable.other.property|sample»); }`,
  hlsl: `cbuffer «entity.name.type|Frame» : «keyword.other|register»(«variable.language|b0») { «storage.type|min16float4x4» m; };
«support.type|RWStructuredBuffer»<uint> «variable.other|line»; enum class «entity.name.type|Mode» { a };
[«entity.other.attribute-name|numthreads»(«constant.numeric|8», 1, 1)] [[«entity.other.attribute-name|vk::binding»(0)]]
float4 f(«storage.modifier|line» V v[«variable.other|n»], float2 uv : «support.variable|TEXCOORD0») : «support.variable|sv_target» {
  return c ? a : «variable.other.constant|LIMIT» + t.«entity.name.function|Sample»(s, «constant.numeric|1».«variable.other.property|xx»); }`,
  sksl: `layout(«entity.other.attribute-name|color») uniform «storage.type|half4» tint; uniform «support.type|shader» image;
half4 main(float2 at) { return image.«entity.name.function|eval»(«variable.language|sk_FragCoord».xy); }`,
  opencl: `«storage.modifier|__kernel» __attribute__((«entity.other.attribute-name|reqd_work_group_size»(1, 1, 1))) void f(«storage.modifier|global» «storage.type|uchar16» *p) {
  p->«variable.other.property|s0» = «string|'\\n'» + «constant.numeric|0x1.8p-2f»; barrier(«support.constant|CLK_LOCAL_MEM_FENCE»); printf(«string|"%d»«constant.character|\\n»"); }`,
  msl: `«keyword.other|using» namespace «entity.name.type|metal»;
«storage.modifier|fragment» «storage.type|packed_float3» f(«support.type|texture2d»<float> t [[«entity.other.attribute-name|texture»(«constant.numeric|0»)]]) { return «entity.name.namespace|fast»::max(a, b); }`,
  agal: `«comment|// va0.xy uv»
«support.function|m44» «variable.language|op», «variable.language|va0», «variable.other.constant|vc»[«variable.other|vt1».«variable.other.property|x»+«constant.numeric|4»]
tex ft0, «variable.language|v0».«variable.other.property|xy», fs0 <«support.constant|2d», ignoresampler, «constant.numeric|-1.5»>
«keyword.control|kil» ft0.x`,
  wgsl: `«keyword.control.import|import» package::«entity.name.namespace|noise»::value; «keyword.control.conditional|@if»(FAST)
«keyword.control.directive|#ifdef» «variable.other.constant|SKINNED»
«comment|/* a /* nested */ comment */» var<«storage.modifier|storage», «storage.modifier|read»> «variable.other|größe»: «support.type|array»<«entity.name.type|Light»>;
«storage.modifier.attribute|@fragment» fn «entity.name.function|Shade»(@builtin(«support.constant|position») at: vec4f) { f(at.«variable.other.property|array», «constant.numeric|1.5e3h»); }`,
  spvasm: `«storage.modifier|OpDecorate» «variable.other|%a.b» «support.type|Location» «constant.numeric|0» «comment|; "why"»
«entity.name.type|%image» = «storage.type|OpTypeImage» %float «support.type|2D» 0
«variable.other.constant|%half» = «entity.name.function|OpConstant» %float «constant.numeric|-0x1p-1»
«entity.name.label|%then» = «keyword.control|OpLabel» OpName %x «string|"a;b"»`,
};

for (const [language, sample] of Object.entries(samples)) {
  await test(`${language}: the sample`, async () => {
    const scopes = await scopesOf(language, sample.replace(MARK, "$2"));
    for (const { 1: wanted = "", 2: text = "", index } of sample.matchAll(MARK)) {
      const start = sample.slice(0, index).replace(MARK, "$2").length;
      const wrong = scopes.slice(start, start + text.length).filter((scope) => !scope.startsWith(wanted));
      assert.deepEqual(wrong, [], `\`${text}\` is not ${wanted}`);
    }
  });
}

/** `a{1,2}` is `a1` and `a2`. */
function spelledOut(pattern: string): string[] {
  const { 0: braces, 1: choices } = /\{([^{}]*)\}/.exec(pattern) ?? [];
  return braces ? (choices ?? "").split(",").flatMap((it) => spelledOut(pattern.replace(braces, it))) : [pattern];
}

const vocabularyOf = (language: string) => join(folder, language, "vocabulary.txt");

for (const language of Object.keys(samples).filter((name) => existsSync(vocabularyOf(name)))) {
  await test(`${language}: every keyword, qualifier and type that completion offers`, async () => {
    const sections = readFileSync(vocabularyOf(language), "utf8").split(/^\[/m);
    const lines = sections.filter((it) => /^(keyword|qualifier|type)[\];]/.test(it)).flatMap((it) => it.split("\n"));
    const words = lines.flatMap((line) => /^([^/:]+): /.exec(line)?.[1]?.split(" ") ?? []).flatMap(spelledOut);
    assert(words.length > 50);
    const plain = [];
    for (const word of words) {
      const [scope = ""] = await scopesOf(language, `${word} name`);
      plain.push(...(/^(source|variable\.other|entity\.name\.function)/.test(scope) ? [word] : []));
    }
    assert.deepEqual(plain, []);
  });
}
