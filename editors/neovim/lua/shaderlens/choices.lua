-- What the user can choose, and what choosing it does.

local context = require("shaderlens.context")
local focus = require("shaderlens.focus")
local listing = require("shaderlens.listing")
local server = require("shaderlens.server")

---@class shaderlens.Option
---@field name string What names it on the command line.
---@field detail? string
---@field value any

---@class shaderlens.Choice
---@field prompt string
---@field is_of_file? boolean It is about the current buffer, even if that is a part of the shader in focus.
---@field method? string The request whose result the options come from.
---@field params? fun(buffer: integer): table
---@field options fun(result: any, buffer: integer): shaderlens.Option[]
---@field apply fun(buffer: integer, value: any)

---@param names string[]
---@param otherwise? string Names the option that has no value.
---@return shaderlens.Option[]
local function named(names, otherwise)
  local options = vim.tbl_map(function(name)
    return { name = name, value = name }
  end, names)
  options[#options + 1] = otherwise and { name = otherwise }
  return options
end

---@param method string
---@param key string
---@return fun(buffer: integer, value: any)
local function setter(method, key)
  return function(buffer, value)
    server.ask(buffer, method, { [key] = value }, function() end)
  end
end

---@param is_diff boolean
---@return shaderlens.Choice
local function pass_choice(is_diff)
  return {
    prompt = "The passes that change this shader, in order",
    method = "shaderlens/passes",
    params = focus.params,
    options = function(steps)
      local options = {}
      for _, step in ipairs(steps) do
        options[#options + 1] = step.changed
            and {
              name = step.run == 1 and step.pass or ("%s:%d"):format(step.pass, step.run),
              detail = ("%d → %d instructions"):format(step.instructions.before, step.instructions.after),
              value = { pass = step.pass, run = step.run },
            }
          or nil
      end
      return vim.list_extend(options, { { name = "none", detail = "the usual listing" } })
    end,
    apply = function(buffer, checkpoint)
      local chosen = focus.choices(buffer)
      chosen.after, chosen.diff = checkpoint, is_diff and checkpoint ~= nil
      listing.show()
    end,
  }
end

---@type table<string, shaderlens.Choice>
return {
  pass = pass_choice(false),
  diff = pass_choice(true),
  target = {
    prompt = "The language to show",
    options = function()
      return named(vim.fn.sort(vim.tbl_keys(listing.TARGETS)))
    end,
    apply = function(buffer, emit)
      focus.emit, focus.choices(buffer).diff = emit, false
      listing.show()
    end,
  },
  entry = {
    prompt = "The entry point to show",
    method = "shaderlens/compile",
    options = function(result)
      local counts, options = {}, {}
      for _, entry in ipairs(result.entryPoints) do
        counts[entry.name] = (counts[entry.name] or 0) + 1
      end
      for index, entry in ipairs(result.entryPoints) do
        local name = counts[entry.name] == 1 and entry.name or entry.name .. ":" .. entry.stage
        options[index] = { name = name, detail = entry.stage, value = entry }
      end
      return vim.list_extend(options, { { name = "*", detail = "all of them" } })
    end,
    apply = function(buffer, entry)
      focus.choices(buffer).entry_point = entry
      listing.show()
    end,
  },
  variant = {
    prompt = "The variant to check and compile",
    is_of_file = true,
    method = "shaderlens/context",
    options = function(result)
      return named(result.variants, "auto")
    end,
    apply = setter("shaderlens/setVariant", "variant"),
  },
  language = {
    prompt = "The language to read this file as",
    is_of_file = true,
    options = function()
      return named({ "glsl", "hlsl", "wgsl", "sksl", "opencl", "spvasm" }, "auto")
    end,
    apply = setter("shaderlens/setLanguage", "language"),
  },
  stage = {
    prompt = "The stage to read this file as",
    is_of_file = true,
    method = "shaderlens/context",
    options = function(result)
      return named(result.possibleStages, "auto")
    end,
    apply = setter("shaderlens/setStage", "stage"),
  },
  includer = {
    prompt = "The shader to read this file as part of",
    is_of_file = true,
    method = "shaderlens/includers",
    options = function(uris, buffer)
      local options = vim.tbl_map(function(uri)
        return { name = context.path_of(uri), value = uri }
      end, uris)
      local alone = { name = "none", detail = "read it alone", value = vim.uri_from_bufnr(buffer) }
      return vim.list_extend(options, { { name = "auto", detail = "the nearest" }, alone })
    end,
    apply = function(buffer, uri)
      setter("shaderlens/setIncluder", "includer")(buffer, uri)
      focus.parts[buffer] = nil
      focus.follow(buffer)
    end,
  },
}
