-- Which shader a header is read with, and which variant is in force.

local M = {}

---@class shaderlens.Context The result of `shaderlens/context`.
---@field includer? string
---@field variant? string
---@field variants string[]

---@class shaderlens.Choice
---@field label string
---@field value? string

---@param buffer integer
---@param method string
---@param params table
---@param use fun(result: any)
local function ask(buffer, method, params, use)
  local client = vim.lsp.get_clients({ bufnr = buffer, name = "shaderlens" })[1]
  if not client then
    return vim.notify("Shaderlens: the server does not have this buffer", vim.log.levels.WARN)
  end
  params.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  client:request(method, params, function(err, result)
    if err then
      return vim.notify("Shaderlens: " .. err.message, vim.log.levels.ERROR)
    end
    use(result)
  end, buffer)
end

---@param uri string
---@return string
local function name_of(uri)
  return vim.fn.fnamemodify(vim.uri_to_fname(uri), ":~:.")
end

---Sets `b:shaderlens_status`, for a status line.
---@param buffer integer
function M.refresh(buffer)
  local client = vim.lsp.get_clients({ bufnr = buffer, name = "shaderlens" })[1]
  if not client then
    return
  end
  ---@param context? shaderlens.Context
  local function use(_, context)
    if context and vim.api.nvim_buf_is_valid(buffer) then
      local parts = {}
      parts[#parts + 1] = type(context.includer) == "string" and "included by " .. name_of(context.includer) or nil
      parts[#parts + 1] = type(context.variant) == "string" and "variant " .. context.variant or nil
      vim.b[buffer].shaderlens_status = table.concat(parts, ", ")
    end
  end
  ---@diagnostic disable-next-line: param-type-mismatch (the annotation lists only the standard methods)
  client:request("shaderlens/context", { textDocument = { uri = vim.uri_from_bufnr(buffer) } }, use, buffer)
end

---@param buffer integer
---@param what string
---@param choices shaderlens.Choice[]
---@param apply fun(value?: string)
local function choose(buffer, what, choices, apply)
  local status = vim.b[buffer].shaderlens_status or ""
  local options = {
    prompt = status == "" and what or ("%s (now %s)"):format(what, status),
    ---@param choice shaderlens.Choice
    format_item = function(choice)
      return choice.label
    end,
  }
  vim.ui.select(choices, options, function(choice)
    if choice then
      apply(choice.value)
    end
  end)
end

---@param buffer integer
function M.choose_includer(buffer)
  ---@param uris string[]
  ask(buffer, "shaderlens/includers", {}, function(uris)
    local choices = vim.tbl_map(function(uri)
      return { label = name_of(uri), value = uri }
    end, uris)
    vim.list_extend(choices, { { label = "The nearest" }, { label = "None", value = vim.uri_from_bufnr(buffer) } })
    choose(buffer, "Includer", choices, function(uri)
      ask(buffer, "shaderlens/setIncluder", { includer = uri }, function() end)
    end)
  end)
end

---@param buffer integer
function M.choose_variant(buffer)
  ---@param context shaderlens.Context
  ask(buffer, "shaderlens/context", {}, function(context)
    if #context.variants == 0 then
      return vim.notify("Shaderlens: no shaderlens.toml gives this shader any variants")
    end
    local choices = vim.tbl_map(function(name)
      return { label = name, value = name }
    end, context.variants)
    table.insert(choices, { label = "The default" })
    choose(buffer, "Variant", choices, function(name)
      ask(buffer, "shaderlens/setVariant", { variant = name }, function() end)
    end)
  end)
end

return M
