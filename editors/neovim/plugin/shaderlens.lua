if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("shaderlens needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

---@type table<string, fun()>
local actions = {
  show = function()
    require("shaderlens.listing").show(vim.api.nvim_get_current_buf())
  end,
  optimise = function()
    require("shaderlens.listing").toggle_optimisation(vim.api.nvim_get_current_buf())
  end,
  includer = function()
    require("shaderlens.context").choose_includer(vim.api.nvim_get_current_buf())
  end,
  variant = function()
    require("shaderlens.context").choose_variant(vim.api.nvim_get_current_buf())
  end,
}

vim.api.nvim_create_user_command("Shaderlens", function(command)
  local action = actions[command.fargs[1] or "show"]
  if not action then
    return vim.notify("Shaderlens: expected `show`, `optimise`, `includer` or `variant`", vim.log.levels.ERROR)
  end
  action()
end, {
  nargs = "?",
  desc = "Show the shader's SPIR-V beside it, toggle its optimisation, or choose its includer or variant",
  complete = function(typed)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, typed)
    end, vim.tbl_keys(actions))
  end,
})

vim.api.nvim_set_hl(0, "ShaderlensStaleHeading", { link = "WarningMsg", default = true })
vim.api.nvim_set_hl(0, "ShaderlensStaleCode", { link = "Comment", default = true })

-- The server's own modifiers of semantic tokens, which no colour scheme knows.
for modifier, group in pairs({ uniform = "Constant", input = "Identifier", output = "Special" }) do
  vim.api.nvim_set_hl(0, "@lsp.typemod.variable." .. modifier, { link = group, default = true })
end

if vim.g.shaderlens_enable ~= false then
  vim.lsp.enable("shaderlens")
end
