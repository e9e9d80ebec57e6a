if vim.g.loaded_shaderlens then
  return
end
vim.g.loaded_shaderlens = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("shaderlens needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Shaderlens", function(command)
  require("shaderlens.command").run(command.fargs)
end, {
  nargs = "*",
  desc = "Show the shader's compiled code or its interface, or choose how it is read",
  complete = function(typed, line, cursor)
    return require("shaderlens.command").complete(typed, line:sub(1, cursor))
  end,
})

for group, link in pairs({
  ShaderlensStaleHeading = "WarningMsg",
  ShaderlensStaleCode = "Comment",
  ShaderlensLinked = "LspReferenceText",
  ShaderlensChanged = "Added",
  ShaderlensGroup = "Title",
  ShaderlensName = "Identifier",
  ShaderlensDetail = "Comment",
  ShaderlensUnused = "Comment",
  -- The server's own modifiers of semantic tokens, which no colour scheme knows.
  ["@lsp.typemod.variable.uniform"] = "Constant",
  ["@lsp.typemod.variable.input"] = "Identifier",
  ["@lsp.typemod.variable.output"] = "Special",
}) do
  vim.api.nvim_set_hl(0, group, { link = link, default = true })
end

local group = vim.api.nvim_create_augroup("shaderlens", {})

-- Neovim has no syntax for these. Unless another plugin has, that of a similar language serves.
local similar = { hlsl = "cpp", sksl = "glsl", wgsl = "rust", wesl = "rust" }
vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = vim.tbl_keys(similar),
  callback = vim.schedule_wrap(function(event)
    local options = vim.api.nvim_buf_is_valid(event.buf) and vim.bo[event.buf]
    if options and similar[options.syntax] and not vim.b[event.buf].current_syntax then
      options.syntax = similar[options.syntax]
    end
  end),
})

vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    if vim.g.shaderlens_lenses ~= false and require("shaderlens.server").is_shader(event.buf) then
      require("shaderlens.lenses").enable(event.buf)
    end
  end,
})

if vim.g.shaderlens_enable ~= false then
  vim.lsp.enable("shaderlens")
end
