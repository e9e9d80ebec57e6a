-- A second Neovim that gets real keys, with the plugin installed as plugin managers do it: the whole repository
-- becomes a package, and the server is where `cargo build --release` would leave it.

local M = {}

local scratch = vim.fn.tempname()
local installed = scratch .. "/site/pack/plugins/start/shaderlens"
M.folder = scratch .. "/examples"

---@param from string
---@param to string
local function copy(from, to)
  for name, kind in vim.fs.dir(from, { depth = 8 }) do
    if kind == "file" then
      vim.fn.mkdir(vim.fs.dirname(to .. "/" .. name), "p")
      assert(vim.uv.fs_copyfile(from .. "/" .. name, to .. "/" .. name))
    end
  end
end

copy("plugin", installed .. "/plugin")
copy("editors/neovim", installed .. "/editors/neovim")
copy("examples", M.folder)
vim.fn.mkdir(installed .. "/target/release", "p")
assert(vim.uv.fs_symlink(assert(vim.env.SHADERLENS), installed .. "/target/release/shaderlens"))

local setup = ("set packpath^=%s/site lines=50 columns=200 noswapfile"):format(scratch)
local channel = vim.fn.jobstart(
  { vim.v.progpath, "--clean", "--embed", "--headless", "--cmd", setup },
  { rpc = true, cwd = M.folder, env = { PATH = scratch } }
)

---Calls a function in the editor. It may have no upvalues.
---@generic T
---@param work fun(...): T
---@return T
function M.call(work, ...)
  return vim.rpcrequest(
    channel,
    "nvim_exec_lua",
    "return loadstring((...))(select(2, ...))",
    { string.dump(work), ... }
  )
end

---@param keys string
function M.type(keys)
  vim.rpcrequest(channel, "nvim_input", keys)
end

---@class shaderlens.test.Window
---@field name string Its buffer's.
---@field lines string[]
---@field text string
---@field top string The first line in view.
---@field cursor string The line at the cursor.
---@field syntax? string
---@field marked table<string, string> The lines that have each highlight group or sign.

---@param number integer
---@return shaderlens.test.Window
function M.window(number)
  return M.call(function(wanted)
    local id = vim.fn.win_getid(wanted)
    local buffer = id == 0 and vim.api.nvim_create_buf(false, true) or vim.fn.winbufnr(id)
    local lines, marked = vim.api.nvim_buf_get_lines(buffer, 0, -1, false), vim.empty_dict()
    for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { details = true })) do
      local details = assert(mark[4])
      local group = details.sign_hl_group or details.line_hl_group or details.hl_group or ""
      local covered = vim.list_slice(lines, mark[2] + 1, (details.end_row or mark[2]) + 1)
      if vim.startswith(group, "Shaderlens") then
        marked[group] = (marked[group] or "") .. table.concat(covered, "\n") .. "\n"
      end
    end
    return {
      name = vim.fs.basename(vim.api.nvim_buf_get_name(buffer)),
      lines = lines,
      text = table.concat(lines, "\n"),
      top = lines[vim.fn.line("w0", id)] or "",
      cursor = lines[vim.fn.line(".", id)] or "",
      syntax = vim.b[buffer].current_syntax,
      marked = marked,
    }
  end, number)
end

---@param what string
---@param holds fun(): any
function M.await(what, holds)
  local function is_true()
    -- A prompt, such as the one after an error, would keep every other request waiting.
    if assert(vim.rpcrequest(channel, "nvim_get_mode")).mode == "r" then
      M.type("<CR>")
    end
    return holds() and true or false
  end
  if not vim.wait(tonumber(vim.env.PATIENCE) or 60000, is_true, 20) then
    local messages = M.call(function()
      return vim.fn.execute("messages")
    end)
    local state = vim.inspect({ M.window(1), M.window(2), M.window(3) }, {
      process = function(item, path)
        return path[#path] ~= "lines" and item or nil
      end,
    })
    error(("never saw %s\n%s\n%s"):format(what, messages, state), 2)
  end
  io.write("ok: ", what, "\n")
end

return M
