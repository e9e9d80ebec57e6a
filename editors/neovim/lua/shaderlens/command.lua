-- `:Shaderlens`, and its completion.

local choices = require("shaderlens.choices")
local focus = require("shaderlens.focus")
local listing = require("shaderlens.listing")
local server = require("shaderlens.server")

local M = {}

---How long completion waits for the server, in milliseconds.
local PATIENCE = 5000

---@type table<string, fun(shader: integer)>
local actions = {
  show = listing.show,
  interface = require("shaderlens.interface").show,
  optimise = function(shader)
    local chosen = focus.choices(shader)
    focus.optimised, chosen.after, chosen.diff = not focus.optimised, nil, false
    listing.show()
  end,
}
local subcommands = vim.fn.sort(vim.list_extend(vim.tbl_keys(actions), vim.tbl_keys(choices)))

---@param choice? shaderlens.Choice
---@return integer?
local function subject_of(choice)
  local current = vim.api.nvim_get_current_buf()
  focus.follow(current)
  return choice and choice.is_of_file and server.is_shader(current) and current or focus.shader()
end

---@param choice shaderlens.Choice
---@param buffer integer
---@param use fun(options: shaderlens.Option[])
---@param fail? fun(reason: string)
local function with_options(choice, buffer, use, fail)
  if not choice.method then
    return use(choice.options(nil, buffer))
  end
  server.ask(buffer, choice.method, choice.params and choice.params(buffer) or {}, function(result)
    use(choice.options(result, buffer))
  end, fail)
end

---@param options shaderlens.Option[]
---@return string[]
local function names_of(options)
  return vim.tbl_map(function(option)
    return option.name
  end, options)
end

---@param choice shaderlens.Choice
---@param buffer integer
---@param name string If it is empty, the user is asked.
local function choose(choice, buffer, name)
  ---@param option? shaderlens.Option
  local function apply(option)
    if option then
      choice.apply(buffer, option.value)
    end
  end
  ---@param option shaderlens.Option
  local function format(option)
    return option.detail and ("%s (%s)"):format(option.name, option.detail) or option.name
  end
  with_options(choice, buffer, function(options)
    local names = names_of(options)
    if name == "" then
      vim.ui.select(options, { prompt = choice.prompt, format_item = format }, apply)
    elseif vim.list_contains(names, name) then
      apply(options[vim.fn.index(names, name) + 1])
    else
      server.complain(("`%s` is not one of %s"):format(name, table.concat(names, ", ")))
    end
  end)
end

---@param words string[]
function M.run(words)
  local subcommand, argument = words[1] or "show", table.concat(words, " ", 2)
  local action, choice = actions[subcommand], choices[subcommand]
  local buffer = subject_of(choice)
  if not action and not choice then
    server.complain(("`%s` is not one of %s"):format(subcommand, table.concat(subcommands, ", ")))
  elseif not buffer then
    server.complain("this buffer is not a shader")
  elseif choice then
    choose(choice, buffer, argument)
  elseif argument ~= "" then
    server.complain(("`%s` takes no argument"):format(subcommand))
  else
    action(buffer)
  end
end

---@param typed string The word at the cursor.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(typed, line)
  local subcommand = line:match("Sh%a*%s+(%S+)%s")
  local choice = choices[subcommand]
  local buffer = subject_of(choice)
  ---@type string[]?
  local names = not subcommand and subcommands or nil
  if choice and buffer then
    with_options(choice, buffer, function(options)
      names = names_of(options)
    end, function()
      names = {}
    end)
    vim.wait(PATIENCE, function()
      return names ~= nil
    end, 5)
  end
  return vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, names or {})
end

return M
