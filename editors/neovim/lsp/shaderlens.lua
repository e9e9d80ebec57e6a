---@type vim.lsp.Config
return {
  cmd = { "shaderlens", "lsp" },
  filetypes = { "glsl", "hlsl", "wgsl", "wesl", "spvasm" },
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
      require("shaderlens.listing").source_changed(params.uri)
      require("shaderlens.context").refresh(vim.uri_to_bufnr(params.uri))
    end,
  },
}
