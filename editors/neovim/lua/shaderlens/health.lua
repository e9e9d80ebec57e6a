-- `:checkhealth shaderlens`.

local M = {}

local function check_binary()
  local command = vim.lsp.config.shaderlens.cmd
  if type(command) ~= "table" then
    return vim.health.info("`cmd` is a function, so the binary is not checked")
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(("`%s` is not found"):format(command[1]), {
      "Run `cargo build --release` in the plugin's folder, or put the binary on PATH.",
      'Or give its path: vim.lsp.config("shaderlens", { cmd = { "/path/to/shaderlens" } })',
    })
  end
  local outcome = vim.system({ command[1], "--version" }, { text = true }):wait(10000)
  if outcome.code == 0 and vim.startswith(outcome.stdout, "shaderlens ") then
    vim.health.ok(("%s, at %s"):format(vim.trim(outcome.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(("`%s --version` does not answer as shaderlens does"):format(command[1]), outcome.stderr or "")
  end
end

local function check_buffers()
  local server = require("shaderlens.server")
  local shaders = vim.tbl_filter(server.is_shader, vim.api.nvim_list_bufs())
  if #shaders == 0 then
    vim.health.info("No shader is open")
  end
  for _, buffer in ipairs(shaders) do
    local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
    if server.client_of(buffer) then
      vim.health.ok(("%s: %s"):format(name, vim.b[buffer].shaderlens_status or "attached"))
    else
      vim.health.warn(name .. " has no server", {
        'With `vim.g.shaderlens_enable = false`, call vim.lsp.enable("shaderlens") yourself.',
        "If the server has ended, `:checkhealth vim.lsp` names its log, and `:edit` starts it again.",
      })
    end
  end
end

function M.check()
  vim.health.start("shaderlens")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  check_binary()
  check_buffers()
end

return M
