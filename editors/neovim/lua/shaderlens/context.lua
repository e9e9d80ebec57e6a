-- How a buffer is read: its language, stage, variant and includer.

local server = require("shaderlens.server")

local M = {}

---@class shaderlens.Context The result of `shaderlens/context`.
---@field includer? string
---@field variant? string
---@field variants string[]
---@field language string
---@field stages string[]
---@field possibleStages string[]

---@param uri string
---@return string
function M.path_of(uri)
  return vim.fn.fnamemodify(vim.uri_to_fname(uri), ":~:.")
end

---Sets `b:shaderlens_status`, for a status line.
---@param buffer integer
function M.refresh(buffer)
  ---@param context shaderlens.Context
  local function use(context)
    local parts = { vim.trim(context.language .. " " .. table.concat(context.stages, " + ")) }
    parts[#parts + 1] = type(context.variant) == "string" and "variant " .. context.variant or nil
    parts[#parts + 1] = type(context.includer) == "string" and "included by " .. M.path_of(context.includer) or nil
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.b[buffer].shaderlens_status = table.concat(parts, ", ")
    end
  end
  server.ask(buffer, "shaderlens/context", {}, use, function() end)
end

return M
