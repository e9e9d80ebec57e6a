-- Plugin managers put the repository's root on the runtime path. The plugin itself is in editors/neovim.
local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local plugin = vim.fs.joinpath(root, "editors", "neovim")
vim.opt.runtimepath:append(plugin)
dofile(vim.fs.joinpath(plugin, "ftdetect", "shaderlens.lua"))
dofile(vim.fs.joinpath(plugin, "plugin", "shaderlens.lua"))
