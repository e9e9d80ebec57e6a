-- The shader that the listing and the interface window show, and what the user has chosen to see of it.

local server = require("shaderlens.server")

local M = {}

---@class shaderlens.EntryPoint
---@field name string
---@field stage string

---@class shaderlens.Checkpoint One run of a pass.
---@field pass string
---@field run integer

---@class shaderlens.Choices Those for one shader.
---@field entry_point? shaderlens.EntryPoint
---@field after? shaderlens.Checkpoint
---@field diff? boolean Shows what the pass of `after` changed.

---These two go along from one shader to the next.
M.emit, M.optimised = "spvasm", true

---The other files that the shader's code comes from. Moving into one of them does not leave the shader.
---@type table<integer, boolean>
M.parts = {}

---@type integer?
local shader
---@type table<integer, shaderlens.Choices>
local choices = {}
---@type fun(shader: integer)[]
local listeners = {}

---@return integer?
function M.shader()
  return shader and server.is_shader(shader) and shader or nil
end

---@param buffer integer
---@return shaderlens.Choices
function M.choices(buffer)
  choices[buffer] = choices[buffer] or {}
  return choices[buffer]
end

---The choices that every request for compiled code takes.
---@param buffer integer
---@return table
function M.params(buffer)
  local chosen = M.choices(buffer)
  local entry = chosen.entry_point or {}
  return { optimize = M.optimised, after = chosen.after, entryPoint = entry.name, stage = entry.stage }
end

---@param listener fun(shader: integer) Called whenever there may be something else to show.
function M.on_change(listener)
  table.insert(listeners, listener)
end

function M.changed()
  local current = M.shader()
  for _, listener in ipairs(current and listeners or {}) do
    listener(current --[[@as integer]])
  end
end

---@param buffer integer
function M.follow(buffer)
  if buffer ~= shader and not (M.shader() and M.parts[buffer]) and server.is_shader(buffer) then
    shader, M.parts = buffer, {}
    M.changed()
  end
end

---To be called when the server has checked a buffer again.
---@param buffer integer
function M.checked(buffer)
  if buffer == shader then
    M.changed()
  end
end

vim.api.nvim_create_autocmd({ "BufEnter", "FileType" }, {
  group = vim.api.nvim_create_augroup("shaderlens.focus", {}),
  -- Other windows are entered for a moment while they are opened or scrolled.
  callback = vim.schedule_wrap(function()
    M.follow(vim.api.nvim_get_current_buf())
  end),
})

return M
