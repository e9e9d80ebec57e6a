-- Highlights the instructions that come from the source at the cursor, and the source of the instruction at the cursor.

local panel = require("shaderlens.panel")

local M = {}

---@class shaderlens.SourceMap
---@field uris string[]
---@field runs integer[]

local NUMBERS_IN_A_RUN = 7
local namespace = vim.api.nvim_create_namespace("shaderlens.links")

---@type integer
local listing
---@type integer[], integer[]
local runs, buffers = {}, {}
---@type integer?
local highlighted
local last_cursor = ""

---@param window integer
---@param lines integer[] Counted from 1. If none is in view, the window goes to the first.
local function reveal(window, lines)
  local top, bottom = vim.fn.line("w0", window), vim.fn.line("w$", window)
  local function is_in_view(line)
    return top <= line and line <= bottom
  end
  if #lines > 0 and not vim.iter(lines):any(is_in_view) then
    vim.api.nvim_win_call(window, function()
      vim.cmd(("normal! %dGzz"):format(lines[1]))
    end)
  end
end

---@param source integer
---@param row integer
---@param reveals boolean
local function show_instructions(source, row, reveals)
  local lines = {}
  for at = 1, #runs, NUMBERS_IN_A_RUN do
    if buffers[runs[at + 2] + 1] == source and runs[at + 3] == row then
      for line = runs[at] + 1, runs[at] + runs[at + 1] do
        vim.api.nvim_buf_set_extmark(listing, namespace, line, 0, { line_hl_group = "ShaderlensLinked" })
        -- A variable is declared far from its code, at the start of the function.
        local is_code = not vim.fn.getbufoneline(listing, line + 1):find(" = OpVariable %S+ Function")
        lines[#lines + 1] = is_code and line + 1 or nil
      end
    end
  end
  highlighted = listing
  for _, window in ipairs(reveals and vim.fn.win_findbuf(listing) or {}) do
    reveal(window, lines)
  end
end

---@param row integer In the listing.
---@param reveals boolean
local function show_source(row, reveals)
  for at = 1, #runs, NUMBERS_IN_A_RUN do
    local first, count, file, start_row, start_column, end_row, end_column = unpack(runs, at, at + 6)
    local source = buffers[file + 1]
    if first < row and row <= first + count and vim.api.nvim_buf_is_valid(source) then
      if reveals then
        reveal(panel.source_window(source), { start_row + 1 })
      end
      if vim.api.nvim_buf_is_loaded(source) then
        local mark = { end_row = end_row, end_col = end_column, hl_group = "ShaderlensLinked", strict = false }
        vim.api.nvim_buf_set_extmark(source, namespace, start_row, start_column, mark)
        highlighted = source
      end
      return
    end
  end
end

---@param reveals boolean
local function draw(reveals)
  if highlighted and vim.api.nvim_buf_is_valid(highlighted) then
    vim.api.nvim_buf_clear_namespace(highlighted, namespace, 0, -1)
  end
  local current, row = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1
  if current == listing then
    show_source(row, reveals)
  elseif #runs > 0 then
    show_instructions(current, row, reveals)
  end
end

---@param buffer integer The listing. The map's lines are counted from below its heading.
---@param map? shaderlens.SourceMap
function M.use(buffer, map)
  listing, runs, buffers = buffer, map and map.runs or {}, vim.tbl_map(vim.uri_to_bufnr, map and map.uris or {})
  draw(false)
end

vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI" }, {
  group = vim.api.nvim_create_augroup("shaderlens.links", {}),
  nested = true,
  callback = function(event)
    -- Typing within a line does not scroll the other side.
    local cursor = ("%d %d"):format(event.buf, vim.fn.line("."))
    if cursor ~= last_cursor then
      last_cursor = cursor
      draw(true)
    end
  end,
})

return M
