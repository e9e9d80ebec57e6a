-- Drives the plugin and the real server in headless Neovim. Run by scripts/test, from the repository's root.

local server = assert(vim.env.SHADERLENS, "SHADERLENS must name the server's binary")
vim.opt.runtimepath:prepend(vim.fn.fnamemodify("editors/neovim", ":p"))
vim.o.swapfile = false
vim.lsp.config("shaderlens", { cmd = { server }, settings = { shaderlens = { defines = { "FROM_SETTINGS=0.625" } } } })
vim.cmd("runtime! plugin/shaderlens.lua ftdetect/shaderlens.lua")
vim.cmd("filetype on | syntax on")

local folder = vim.fn.tempname()
vim.fn.mkdir(folder .. "/include", "p")
for _, name in ipairs({ "blur.hlsl", "lit.frag", "ripples.wgsl", "tint.spvasm", "include/lighting.glsl" }) do
  assert(vim.uv.fs_copyfile("examples/" .. name, folder .. "/" .. name))
end

---@param window integer
---@return string
local function text_in(window)
  local buffer = vim.fn.winbufnr(window)
  return buffer == -1 and "" or table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function listing()
  return text_in(2)
end

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  if not vim.wait(60000, holds, 10) then
    error(("never saw %s\n%s\n%s"):format(what, vim.inspect(vim.diagnostic.get()), listing()), 2)
  end
  io.write("ok: ", what, "\n")
end

---@param heading string
---@param code string
local function await_listing(heading, code)
  await(("a listing headed `%s` that has `%s`"):format(heading, code), function()
    return vim.startswith(listing(), heading) and listing():find(code, 1, true) ~= nil
  end)
end

---Types over the first `old` in the current buffer, and returns its line and column.
---@param old string
---@param new string
---@return integer, integer
local function replace(old, new)
  local line, column = unpack(vim.fn.searchpos("\\V" .. old, "cnw"))
  vim.api.nvim_buf_set_text(0, line - 1, column - 1, line - 1, column - 1 + #old, { new })
  return line - 1, column - 1
end

---@param name string
---@param written string A number in the source.
---@param compiled string What it becomes in the listing.
local function break_and_mend(name, written, compiled)
  local fresh = "; " .. name .. ", optimised"
  vim.cmd("silent only | edit " .. vim.fn.fnameescape(folder .. "/" .. name))
  vim.cmd("Shaderlens")
  await_listing(fresh, compiled)
  assert(vim.bo[vim.fn.winbufnr(2)].syntax == "spvasm" and vim.fn.winnr() == 1)

  local comment = "/* é😀 */ "
  local line, column = replace(written, comment .. "nothing")
  await("the error, once and in its place", function()
    local found = vim.diagnostic.get(0)
    return #found == 1 and found[1].lnum == line and found[1].col == column + #comment
  end)
  await_listing("; STALE", compiled)

  replace("nothing", "0.375")
  await("the error go", function()
    return #vim.diagnostic.get(0) == 0
  end)
  await_listing(fresh, " 0.375")
  assert(not listing():find(compiled, 1, true) and not listing():find("OpFunctionCall"))

  vim.cmd("Shaderlens optimise")
  await_listing("; " .. name .. ", not optimised", "OpFunctionCall")
  vim.cmd("Shaderlens optimise")
end

break_and_mend("blur.hlsl", "0.96875", " 0.96875")
break_and_mend("ripples.wgsl", "6.2831853", " 6.28318")
break_and_mend("lit.frag", "0.25 * 0.5", " 0.125")
vim.cmd("Shaderlens optimise")

local header = folder .. "/include/lighting.glsl"
local changed = table.concat(vim.fn.readfile(header), "\n"):gsub("reach %* reach", "reach * FROM_SETTINGS")
vim.fn.writefile(vim.split(changed, "\n"), header)
await_listing("; lit.frag", " 0.625")

---Puts the cursor at the end of `text` in the current buffer, and waits for a hover that has `wanted`.
---@param text string
---@param wanted string
local function await_hover(text, wanted)
  assert(vim.fn.search("\\V" .. text, "ew") > 0, text)
  local buffer = vim.api.nvim_get_current_buf()
  vim.lsp.buf.hover()
  await(("a hover on `%s` that has `%s`"):format(text, wanted), function()
    local window = vim.b[buffer].lsp_floating_preview
    return window ~= nil and text_in(window):find(wanted, 1, true) ~= nil
  end)
  vim.api.nvim_win_close(vim.b[buffer].lsp_floating_preview, true)
end

local function server_has_listing()
  return #vim.lsp.get_clients({ bufnr = vim.fn.winbufnr(2) }) > 0
end

assert(not server_has_listing())
vim.cmd("wincmd l")
await_hover("OpStore %color", "Location 0")
vim.lsp.buf.definition()
await("the definition in the listing", function()
  return vim.api.nvim_get_current_line():find("%color = OpVariable", 1, true) ~= nil
end)

vim.cmd("wincmd h")
replace("0.375", "0.875")
await_listing("; lit.frag", " 0.875")
assert(not server_has_listing())
vim.cmd("wincmd l")
await_hover("\\w\\ze = OpConstant %float 0.875", "OpConstant %float 0.875")
assert(#vim.diagnostic.get() == 0)

vim.cmd("wincmd h | silent write | silent only | edit " .. vim.fn.fnameescape(folder .. "/tint.spvasm"))
replace("Sqrt", "Root")
await("an error in an assembly file", function()
  return #vim.diagnostic.get(0) == 1 and vim.diagnostic.get(0)[1].code == "spirv-assembly"
end)
await_hover("OpExtInst %vec4", "vec4<f32>")

---Runs a command that asks, picks the entry whose label ends with `ending`, and waits for the buffer's status.
---@param command string
---@param ending string
---@param status string
local function choose(command, ending, status)
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(items, options, on_choice)
    on_choice(vim.iter(items):find(function(item)
      return vim.endswith(options.format_item(item), ending)
    end))
  end
  vim.cmd(command)
  await("the status `" .. status .. "`", function()
    return (vim.b.shaderlens_status or ""):find(status) ~= nil
  end)
end

vim.fn.writefile({ "[variants.broken]", "defines = 'reach=?'" }, folder .. "/shaderlens.toml")
vim.fn.writefile(vim.fn.readfile(folder .. "/lit.frag"), folder .. "/other.frag")
vim.cmd("silent write | edit " .. vim.fn.fnameescape(header))
await("the header's includer, once the new files are seen", function()
  local client, params = vim.lsp.get_clients({ bufnr = 0 })[1], { textDocument = { uri = vim.uri_from_bufnr(0) } }
  ---@param method string
  local function ask(method)
    return assert(client:request_sync(method, params, 60000)).result
  end
  return client ~= nil
    and (vim.b.shaderlens_status or ""):find("included by .*lit%.frag") ~= nil
    and #ask("shaderlens/includers") == 2
    and #ask("shaderlens/context").variants == 1
end)
choose("Shaderlens includer", "other.frag", "included by .*other%.frag")
choose("Shaderlens variant", "broken", "variant broken")
await("the variant's errors", function()
  return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) > 0
end)
assert(vim.v.errmsg == "", vim.v.errmsg)
