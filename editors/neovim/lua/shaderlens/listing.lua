-- The read-only buffer that shows the compiled code of the shader in focus.

local focus = require("shaderlens.focus")
local links = require("shaderlens.links")
local panel = require("shaderlens.panel")
local server = require("shaderlens.server")

local M = {}

---@class shaderlens.Compilation The result of `shaderlens/compile`.
---@field stale boolean
---@field reason? string
---@field text string
---@field entryPoints shaderlens.EntryPoint[]
---@field entryPoint? shaderlens.EntryPoint
---@field sourceMap? shaderlens.SourceMap
---@field changes? integer[]

---@class shaderlens.View One of the things that the listing can show. Each has a scroll position of its own.
---@field key string
---@field filetype string
---@field title fun(entry_point?: shaderlens.EntryPoint): string

---The filetype of each kind of output.
M.TARGETS = { spvasm = "spvasm", glsl = "glsl", essl = "glsl", hlsl = "hlsl", msl = "cpp", wgsl = "wgsl", agal = "asm" }
local COMMENTS = { spvasm = ";", diff = "#" }

local namespace = vim.api.nvim_create_namespace("shaderlens.listing")

---@type integer?
local buffer
---The key of the view whose code is in the buffer.
---@type string?
local shown
---@type table<string, vim.fn.winsaveview.ret>
local positions = {}

---The server has the listing only while the cursor is in it, where questions are asked. Otherwise each keystroke in
---the shader would send the listing too.
---@param listing integer
---@param filetype string
local function share_if_current(listing, filetype)
  local attached, client = server.client_of(listing), server.client_of(focus.shader() or listing)
  local is_wanted = vim.api.nvim_get_current_buf() == listing and filetype == "spvasm"
  if attached and not is_wanted then
    vim.lsp.buf_detach_client(listing, attached.id)
  elseif client and is_wanted and not attached and vim.bo[listing].filetype == filetype then
    vim.lsp.buf_attach_client(listing, client.id)
  end
end

---@param listing integer
---@param act fun()
local function in_windows(listing, act)
  for _, window in ipairs(vim.fn.win_findbuf(listing)) do
    vim.api.nvim_win_call(window, act)
  end
end

---@param position? vim.fn.winsaveview.ret
local function scroll(position)
  if position then
    return vim.fn.winrestview(position)
  end
  -- The declarations fill the first screen or more, and the code is what changes.
  vim.fn.cursor(1, 1)
  local line = vim.bo.filetype == "spvasm" and math.max(vim.fn.search(" = OpFunction ", "nW"), 1) or 1
  vim.fn.winrestview({ lnum = line, col = 0, topline = line })
end

---@param listing integer
---@param changes integer[]
---@param is_stale boolean
local function decorate(listing, changes, is_stale)
  ---@param row integer
  ---@param options vim.api.keyset.set_extmark
  local function mark(row, options)
    vim.api.nvim_buf_set_extmark(listing, namespace, row, 0, options)
  end
  vim.api.nvim_buf_clear_namespace(listing, namespace, 0, -1)
  if is_stale then
    mark(0, { end_row = vim.api.nvim_buf_line_count(listing), hl_group = "ShaderlensStaleCode", priority = 200 })
    mark(0, { end_row = 1, hl_group = "ShaderlensStaleHeading", priority = 201 })
    return
  end
  for at = 1, #changes, 2 do
    local last = changes[at] + changes[at + 1]
    mark(changes[at] + 1, { end_row = last, sign_text = "▎", sign_hl_group = "ShaderlensChanged" })
  end
end

---@param listing integer
---@param view shaderlens.View
---@param result shaderlens.Compilation
local function draw(listing, view, result)
  local code = vim.split(result.text, "\n", { plain = true, trimempty = true })
  if #code == 0 and view.key == shown then
    code = vim.api.nvim_buf_get_lines(listing, 1, -1, false)
  end
  -- The heading is always one line, so that the code does not jump when it turns stale.
  local reason = result.stale and (result.reason or ""):gsub("%s+", " ")
  local heading = reason and (#code > 0 and "STALE: " or "No code: ") .. reason
    or view.title(#result.entryPoints > 1 and result.entryPoint or nil)
  local is_another = view.key ~= shown
  in_windows(listing, function()
    positions[shown or ""] = vim.fn.winsaveview()
    vim.wo[0][0].wrap, vim.wo[0][0].signcolumn = #code == 0, "yes:1"
  end)
  share_if_current(listing, view.filetype)
  panel.set_lines(listing, vim.list_extend({ (COMMENTS[view.filetype] or "//") .. " " .. heading }, code))
  vim.b[listing].shaderlens_heading = heading
  if vim.bo[listing].filetype ~= view.filetype then
    vim.bo[listing].filetype = view.filetype
    share_if_current(listing, view.filetype)
  end
  shown = #code > 0 and view.key or nil
  in_windows(listing, function()
    if is_another then
      scroll(shown and positions[shown])
    end
  end)
  decorate(listing, result.changes or {}, result.stale)
  links.use(listing, not result.stale and result.sourceMap or nil)
end

---@param shader integer
---@return shaderlens.View
local function view_of(shader)
  local chosen, name = vim.deepcopy(focus.choices(shader)), vim.fs.basename(vim.api.nvim_buf_get_name(shader))
  local state = focus.optimised and "optimised" or "not optimised"
  if chosen.after then
    state = ("%s %s (run %d)"):format(chosen.diff and "changes by" or "after", chosen.after.pass, chosen.after.run)
  end
  return {
    key = vim.inspect({ shader, focus.emit, chosen.entry_point or false, chosen.diff and chosen.after }),
    filetype = chosen.diff and "diff" or M.TARGETS[focus.emit],
    title = function(entry_point)
      entry_point = chosen.entry_point or entry_point
      return entry_point and ("%s, %s, %s"):format(name, entry_point.name, state) or ("%s, %s"):format(name, state)
    end,
  }
end

local update = server.refresher(function(shader, done)
  if not buffer or shader ~= focus.shader() then
    return done()
  end
  local view, is_diff = view_of(shader), focus.choices(shader).diff == true
  local params = vim.tbl_extend("error", focus.params(shader), {
    emit = is_diff and "spvasm" or focus.emit,
    diff = is_diff,
    single = not is_diff and focus.emit ~= "spvasm",
    sourceMap = true,
    changes = not is_diff,
  })
  ---@param result shaderlens.Compilation
  local function use(result)
    if buffer and shader == focus.shader() then
      for _, uri in ipairs(result.sourceMap and result.sourceMap.uris or {}) do
        focus.parts[vim.uri_to_bufnr(uri)] = true
      end
      draw(buffer, view, result)
    end
    done()
  end
  server.ask(shader, "shaderlens/compile", params, use, function(reason)
    use({ stale = true, reason = reason, text = "", entryPoints = {} })
  end)
end)
focus.on_change(update)

---@return integer
local function create()
  local created = panel.create("Compiled")
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = created,
    callback = function()
      buffer, shown, positions, focus.parts = nil, nil, {}, {}
      links.use(created, nil)
      share_if_current(created, "")
    end,
  })
  vim.api.nvim_create_autocmd("BufEnter", {
    buffer = created,
    callback = function()
      share_if_current(created, vim.bo[created].filetype)
    end,
  })
  return created
end

---Opens the listing to the right, and leaves the cursor where it is.
function M.show()
  buffer = buffer or create()
  panel.open(buffer, { split = "right" })
  focus.changed()
end

return M
