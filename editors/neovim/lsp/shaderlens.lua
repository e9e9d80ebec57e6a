---@type vim.lsp.Config
return {
  cmd = { require("shaderlens.server").binary(), "lsp" },
  filetypes = { "glsl", "hlsl", "wgsl", "wesl", "sksl", "opencl", "spvasm" },
  root_markers = { ".git", "shaderlens.toml" },
  -- The server keeps up with typing, and drops the work that an edit overtakes.
  flags = { debounce_text_changes = 0 },
  on_init = function(client)
    -- Have diagnostics pushed: a push also tells us when an included file has changed.
    client.server_capabilities.diagnosticProvider = nil
  end,
  handlers = {
    ["textDocument/publishDiagnostics"] = function(err, params, context)
      vim.lsp.handlers["textDocument/publishDiagnostics"](err, params, context)
      local buffer = vim.uri_to_bufnr(params.uri)
      require("shaderlens.focus").checked(buffer)
      require("shaderlens.context").refresh(buffer)
    end,
    ["workspace/codeLens/refresh"] = function(_, _, context)
      require("shaderlens.lenses").refresh(context.client_id)
      return vim.NIL
    end,
  },
  commands = {
    ["shaderlens.showSpirv"] = function()
      vim.cmd("Shaderlens show")
    end,
  },
}
