-- Keeps the code lenses of costs up to date.

local M = {}

---@param buffer integer
function M.enable(buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  -- Neovim 0.11 asks only when it is told to.
  local function refresh()
    ---@diagnostic disable-next-line: deprecated
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "TextChanged", "TextChangedI", "InsertLeave", "BufWritePost" }, {
    group = vim.api.nvim_create_augroup("shaderlens.lenses." .. buffer, {}),
    buffer = buffer,
    callback = vim.schedule_wrap(refresh),
  })
  refresh()
end

---Neovim 0.12 ignores the server's call to ask again in a buffer that has been edited. Starting anew makes it ask.
---@param client integer
function M.refresh(client)
  local is_typing = vim.startswith(vim.fn.mode(), "i")
  for buffer in pairs(vim.lsp.codelens.enable and assert(vim.lsp.get_client_by_id(client)).attached_buffers or {}) do
    local filter = { bufnr = buffer }
    if vim.lsp.codelens.is_enabled(filter) and not (is_typing and buffer == vim.api.nvim_get_current_buf()) then
      vim.lsp.codelens.enable(false, filter)
      vim.lsp.codelens.enable(true, filter)
    end
  end
end

return M
