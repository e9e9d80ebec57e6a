-- The window of a shader's built-ins, inputs, outputs and bindings.

local focus = require("shaderlens.focus")
local panel = require("shaderlens.panel")
local server = require("shaderlens.server")

local M = {}

---@class shaderlens.InterfaceNode
---@field kind string
---@field label string
---@field detail string
---@field unused boolean
---@field location? lsp.Location
---@field children shaderlens.InterfaceNode[]

local INDENT = "  "
local namespace = vim.api.nvim_create_namespace("shaderlens.interface")

---@type integer?, integer?
local buffer, shown_shader
---The node on each line, and how deep it is.
---@type { node: shaderlens.InterfaceNode, depth: integer }[]
local rows = {}

---@param nodes shaderlens.InterfaceNode[]
---@param depth integer
local function add_rows(nodes, depth)
  for _, node in ipairs(nodes) do
    table.insert(rows, { node = node, depth = depth })
    add_rows(node.children, depth + 1)
  end
end

---@param target integer
---@param nodes shaderlens.InterfaceNode[]
local function draw(target, nodes)
  rows = {}
  add_rows(nodes, 0)
  local lines = vim.tbl_map(function(row)
    return (vim.trim(row.node.label .. "  " .. row.node.detail):gsub("%c", " "):gsub("^", INDENT:rep(row.depth)))
  end, rows)
  panel.set_lines(target, #lines > 0 and lines or { "" })
  vim.api.nvim_buf_clear_namespace(target, namespace, 0, -1)
  for index, row in ipairs(rows) do
    local node = row.node
    local group = node.kind == "group" and "ShaderlensGroup"
      or (node.unused or node.kind == "padding") and "ShaderlensUnused"
      or "ShaderlensName"
    local label_end = math.min(#INDENT * row.depth + #node.label, #lines[index])
    vim.hl.range(target, namespace, group, { index - 1, 0 }, { index - 1, label_end })
    vim.hl.range(target, namespace, "ShaderlensDetail", { index - 1, label_end }, { index - 1, #lines[index] })
  end
end

local update = server.refresher(function(shader, done)
  if not buffer or shader ~= focus.shader() then
    return done()
  end
  ---@param result { nodes: shaderlens.InterfaceNode[], reason?: string }
  local function use(result)
    if buffer and shader == focus.shader() then
      local name = vim.fs.basename(vim.api.nvim_buf_get_name(shader))
      vim.b[buffer].shaderlens_heading = result.reason and "STALE: " .. result.reason:gsub("%s+", " ") or name
      if not result.reason or shader ~= shown_shader or #rows == 0 then
        shown_shader = shader
        draw(buffer, result.nodes)
      end
    end
    done()
  end
  server.ask(shader, "shaderlens/interface", focus.params(shader), use, function(reason)
    use({ nodes = {}, reason = reason })
  end)
end)
focus.on_change(update)

local function jump()
  local row = rows[vim.fn.line(".")]
  local location = row and row.node.location
  if type(location) == "table" then
    vim.api.nvim_set_current_win(panel.source_window(vim.uri_to_bufnr(location.uri)))
    vim.lsp.util.show_document(location, "utf-8", { focus = true })
  end
end

---Opens the window at the bottom, and leaves the cursor where it is.
function M.show()
  if not buffer then
    buffer = panel.create("Interface")
    vim.bo[buffer].shiftwidth = #INDENT
    vim.keymap.set("n", "<CR>", jump, { buffer = buffer, desc = "Go to the source" })
    vim.api.nvim_create_autocmd("BufUnload", {
      buffer = buffer,
      callback = function()
        buffer, shown_shader = nil, nil
      end,
    })
  end
  panel.open(buffer, { split = "below", win = -1, height = math.floor(vim.o.lines / 3) })
  local options = vim.wo[vim.fn.bufwinid(buffer)][0]
  options.foldmethod, options.foldlevel = "indent", 99
  focus.changed()
end

return M
