-- Read-only buffers beside the source.

local server = require("shaderlens.server")

local M = {}

---@diagnostic disable-next-line: deprecated (Neovim 0.11 has only the older name)
local diff = vim.text.diff or vim.diff

---@param name string
---@return integer
function M.create(name)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, "shaderlens://" .. name)
  vim.b[buffer].shaderlens_heading = name
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].undolevels = -1
  -- It holds text from the shader, which must not set options.
  vim.bo[buffer].modeline = false
  vim.bo[buffer].modifiable = false
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close the window" })
  return buffer
end

---@param buffer integer
---@param placement vim.api.keyset.win_config
function M.open(buffer, placement)
  if vim.fn.bufwinid(buffer) == -1 then
    local options = vim.wo[vim.api.nvim_open_win(buffer, false, placement)][0]
    options.wrap, options.number, options.relativenumber, options.spell = false, false, false, false
    -- Keeps the heading in view.
    options.winbar = "%<%{b:shaderlens_heading}"
  end
end

---Replaces only the lines that differ, so that the cursor and the view stay with their text.
---@param buffer integer
---@param lines string[]
function M.set_lines(buffer, lines)
  local old = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  local hunks = diff(table.concat(old, "\n") .. "\n", table.concat(lines, "\n") .. "\n", { result_type = "indices" })
  ---@cast hunks integer[][]
  vim.bo[buffer].modifiable = true
  for index = #hunks, 1, -1 do
    local old_start, old_count, new_start, new_count = unpack(hunks[index])
    local first = old_count == 0 and old_start or old_start - 1
    local replacement = vim.list_slice(lines, new_start, new_start + new_count - 1)
    vim.api.nvim_buf_set_lines(buffer, first, first + old_count, false, replacement)
  end
  vim.bo[buffer].modifiable = false
end

---A window that shows `buffer`. If none does, one that has a shader is made to.
---@param buffer integer
---@return integer
function M.source_window(buffer)
  local window = vim.fn.bufwinid(buffer)
  if window ~= -1 then
    return window
  end
  vim.bo[buffer].buflisted = true
  for _, other in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    if server.is_shader(vim.fn.winbufnr(other)) and pcall(vim.api.nvim_win_set_buf, other, buffer) then
      return other
    end
  end
  return vim.api.nvim_open_win(buffer, false, { split = "left" })
end

return M
