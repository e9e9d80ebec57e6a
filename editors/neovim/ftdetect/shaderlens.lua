---Common Lisp has the same extension.
---@param buffer? integer
---@return string
local function opencl_or_lisp(_, buffer)
  local start = buffer and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 20, false)) or ""
  return (start:find("^%s*[;(]") or start:find("^%s*#[|+!-]")) and "lisp" or "opencl"
end

---Neovim matches extensions in their own letter case only.
---@param path string
---@param buffer? integer
---@return string?
local function as_in_lower_case(path, buffer)
  local filetype = vim.filetype.match({ filename = path:lower(), buf = buffer })
  return vim.list_contains(vim.lsp.config.shaderlens.filetypes or {}, filetype) and filetype or nil
end

-- Neovim knows the other shader extensions.
vim.filetype.add({
  extension = {
    glslh = "glsl",
    glsli = "glsl",
    task = "glsl",
    mesh = "glsl",
    hlsl = "hlsl",
    hlsli = "hlsl",
    fx = "hlsl",
    fxh = "hlsl",
    wesl = "wesl",
    sksl = "sksl",
    agsl = "sksl",
    rts = "sksl",
    rtcf = "sksl",
    rtb = "sksl",
    cl = opencl_or_lisp,
    clh = "opencl",
    spvasm = "spvasm",
  },
  pattern = { [".*%.%u+"] = { as_in_lower_case, { priority = -math.huge } } },
})
