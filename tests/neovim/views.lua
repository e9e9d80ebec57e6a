-- The listing's links and choices, the interface, costs, completion, health and help. Run by scripts/test.

local editor = dofile("tests/neovim/editor.lua")
local await, call, window = editor.await, editor.call, editor.window

---@param text? string
---@param part string
---@return boolean
local function has(text, part)
  return (text or ""):find(part, 1, true) ~= nil
end

---@param command string
---@param heading string
---@param code string
local function shows(command, heading, code)
  editor.type(command)
  await(("`%s` with `%s`"):format(heading, code), function()
    return has(window(2).lines[1], heading) and has(window(2).text, code)
  end)
end

---@param line string
---@return string[]
local function completions(line)
  return call(function(typed)
    return vim.fn.getcompletion(typed, "cmdline")
  end, line)
end

---@param part string
---@param is_present boolean
local function await_lens(part, is_present)
  await((is_present and "a lens with `%s`" or "no lens with `%s`"):format(part), function()
    local lenses = call(function()
      return vim.inspect(vim.lsp.codelens.get(vim.fn.has("nvim-0.12") == 1 and { bufnr = 0 } or 0 --[[@as table]]))
    end)
    return has(lenses, "SPIR-V: ") and has(lenses, part) == is_present
  end)
end

shows(":edit lit.frag<CR>:Shaderlens<CR>", "; lit.frag, optimised", "OpImageSampleImplicitLod")
assert(has(window(2).top, "= OpFunction "), "the listing opens at its code")
await_lens("1 texture", true)

editor.type("/texture(<CR>")
await("the source line's instructions highlighted", function()
  local linked = window(2).marked.ShaderlensLinked
  return has(linked, "OpImageSampleImplicitLod") and not has(linked, "FClamp")
end)
editor.type("<C-w>l/FClamp<CR>")
await("an inlined instruction's source in its include", function()
  return window(1).name == "lighting.glsl" and has(window(1).marked.ShaderlensLinked, "float reach = clamp(")
end)
editor.type("<C-w>h/max(dot<CR>")
await("an include's line linked into its includer's listing", function()
  return has(window(2).lines[1], "lit.frag") and has(window(2).marked.ShaderlensLinked, "FMax")
end)

editor.type(":buffer lit.frag<CR>/texture(<CR>")
await("the shader again", function()
  return has(window(2).marked.ShaderlensLinked, "OpImageSampleImplicitLod")
end)
local top = window(2).top
shows(":s/light, 1.0/light, sqrt(uv.x + 0.75)/<CR>", "; lit.frag, optimised", " Sqrt ")
local changed = window(2).marked.ShaderlensChanged
assert(has(changed, " Sqrt ") and has(changed, "0.75") and not has(changed, "FClamp"), changed)
assert(window(2).top == top, "a new constant above does not scroll the listing")
await_lens("arithmetic (+2)", true)
editor.type(":write<CR>")
await_lens("(+", false)

shows(":edit ripples.wgsl<CR>", "; ripples.wgsl, optimised", "OpEntryPoint Vertex")
assert(vim.deep_equal(completions("Shaderlens e"), { "entry" }))
assert(vim.deep_equal(completions("Shaderlens entry "), { "cover", "paint", "*" }))
shows(":Shaderlens entry paint<CR>", "; ripples.wgsl, paint, optimised", "OpEntryPoint Fragment")
assert(not has(window(2).text, "OpEntryPoint Vertex"))
shows(":buffer lit.frag<CR>", "; lit.frag, optimised", " Sqrt ")
assert(window(2).top == top, "each shader's listing keeps its place")

assert(vim.deep_equal(completions("Shaderlens pass inl"), { "inline-entry-points-exhaustive" }))
shows(":Shaderlens pass ssa-rewrite<CR>", "after ssa-rewrite (run 1)", "OpPhi")
assert(has(window(2).text, "OpFunctionCall"))
shows(":Shaderlens diff inline-entry-points-exhaustive<CR>", "# lit.frag, changes by inline", "@@ -")
assert(window(2).text:find("\n%-[^\n]*OpFunctionCall") and window(2).syntax == "diff")
shows(":Shaderlens pass none<CR>", "; lit.frag, optimised", " Sqrt ")

for target, code in pairs({
  glsl = "#version",
  hlsl = "SamplerState",
  msl = "using namespace metal",
  wgsl = "@fragment",
}) do
  shows((":Shaderlens target %s<CR>"):format(target), "// lit.frag, optimised", code)
  await(target .. " highlighted", function()
    return window(2).syntax
  end)
end
shows(":Shaderlens target agal<CR>", "// lit.frag, optimised", "// AGAL")
await("the source line's AGAL highlighted", function()
  return (window(2).marked.ShaderlensLinked or ""):find("tex ft")
end)
shows(":Shaderlens target essl<CR>", "// lit.frag, optimised", "#version 300 es")
shows(":edit histogram.comp<CR>", "No code: cannot write this as GLSL ES", "only vertex and fragment")
shows(":buffer lit.frag<CR>:Shaderlens target spvasm<CR>", "; lit.frag, optimised", " Sqrt ")

editor.type(":Shaderlens interface<CR>")
await("the interface", function()
  local text = window(3).text
  return has(text, "albedo  set 1, binding 0") and has(text, "(padding)  offset 28, 4 bytes") and has(text, "FClamp")
end)
editor.type("<C-w>j/radius<CR><CR>")
await("a member's declaration", function()
  return window(1).name == "lighting.glsl" and has(window(1).cursor, "float radius;")
end)
editor.type(":edit blur.hlsl<CR>")
await("the interface following the shader", function()
  return has(window(3).text, "workgroup 8 × 8 × 1")
end)

editor.type(":buffer lit.frag<CR>")
for _, step in ipairs({
  { "stage vertex", "glsl vertex" },
  { "language hlsl", "hlsl vertex" },
  { "stage auto", "hlsl fragment" },
}) do
  editor.type((":Shaderlens %s<CR>"):format(step[1]))
  await("the status " .. step[2], function()
    return step[2] == call(function()
      return vim.b.shaderlens_status
    end)
  end)
end

editor.type(":Shaderlens target cobol<CR>")
await("a refusal that lists the choices", function()
  return has(
    call(function()
      return vim.fn.execute("messages")
    end),
    "`cobol` is not one of agal, essl"
  )
end)

local filetypes = call(function()
  local function detect(name, line)
    local buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, { line })
    return (vim.filetype.match({ filename = name, buf = buffer }))
  end
  return { detect("a.rtcf", ""), detect("a.cl", "kernel void f() {}"), detect("a.cl", "(defun f ())") }
end)
assert(vim.deep_equal(filetypes, { "sksl", "opencl", "lisp" }), vim.inspect(filetypes))
local in_capitals = call(function()
  return vim.tbl_map(function(name)
    return vim.filetype.match({ filename = name }) or "none"
  end, { "SKY.FRAG", "sky.HLSL", "sky.WGSL", "sky.RS" })
end)
assert(vim.deep_equal(in_capitals, { "glsl", "hlsl", "wgsl", "none" }), vim.inspect(in_capitals))

editor.type(":only<CR>:help shaderlens-listing<CR>")
await("the help", function()
  return has(window(1).cursor, "*shaderlens-listing*")
end)
local tags = call(function()
  local file = vim.api.nvim_buf_get_name(0):gsub("shaderlens.txt$", "tags")
  vim.cmd.helptags(vim.fs.dirname(file))
  return vim.fn.readfile(file)
end)
assert(vim.deep_equal(tags, vim.fn.readfile("editors/neovim/doc/tags")), "run :helptags editors/neovim/doc")

editor.type(":checkhealth shaderlens<CR>")
await("a healthy report", function()
  local report = window(1).text
  return report:find("OK shaderlens [%d.]+, at ") and has(report, "OK blur.hlsl: hlsl compute")
end)
call(function()
  vim.lsp.config("shaderlens", { cmd = { "no-such-server" } })
end)
editor.type(":checkhealth shaderlens<CR>")
await("a report of the missing binary", function()
  return has(window(1).text, "`no-such-server` is not found")
end)
local messages = call(function()
  return vim.fn.execute("messages")
end)
assert(not has(messages, "Error") and not has(messages, "traceback"), messages)
