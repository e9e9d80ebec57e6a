-- Finding the server, and asking it things.

local M = {}

---The one on PATH, or else the one that was built where the plugin is.
---@return string
function M.binary()
  local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h")
  local built = vim.fn.exepath(vim.fs.joinpath(root, "target", "release", "shaderlens"))
  return vim.fn.executable("shaderlens") == 0 and built ~= "" and built or "shaderlens"
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client_of(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = "shaderlens" })[1]
end

---@param buffer integer
---@return boolean
function M.is_shader(buffer)
  local filetypes = vim.lsp.config.shaderlens.filetypes or {}
  return vim.api.nvim_buf_is_loaded(buffer)
    and vim.bo[buffer].buftype == ""
    and (vim.list_contains(filetypes, vim.bo[buffer].filetype) or M.client_of(buffer) ~= nil)
end

---@param message string
function M.complain(message)
  vim.notify("Shaderlens: " .. message, vim.log.levels.ERROR)
end

---@param buffer integer
---@param method string
---@param params table
---@param use fun(result: any)
---@param fail? fun(reason: string) By default, the reason is shown.
function M.ask(buffer, method, params, use, fail)
  fail = fail or M.complain
  local client = vim.api.nvim_buf_is_loaded(buffer) and M.client_of(buffer)
  local function on_answer(err, result)
    if err then
      fail(err.message)
    else
      use(result)
    end
  end
  params = client and vim.tbl_extend("keep", params, { textDocument = { uri = vim.uri_from_bufnr(buffer) } }) or params
  if not (client and client:request(method, params, on_answer, buffer)) then
    fail("the server does not have this buffer yet; see :checkhealth shaderlens")
  end
end

---Returns a function that sets `refresh` going, or has it run once more when it is done. So at most one request is in
---flight, which the server answers for the newest text that it has.
---@param refresh fun(buffer: integer, done: fun())
---@return fun(buffer: integer)
function M.refresher(refresh)
  ---@type vim.lsp.Client?, integer?
  local busy, waiting
  ---@param buffer integer
  local function start(buffer)
    -- A server that has ended owes no answer.
    if busy and not busy:is_stopped() then
      waiting = buffer
      return
    end
    busy, waiting = M.client_of(buffer), nil
    refresh(buffer, function()
      busy = nil
      if waiting then
        start(waiting)
      end
    end)
  end
  return start
end

return M
