-- Neovim knows the other shader extensions.
vim.filetype.add({
  extension = {
    glslh = "glsl",
    glsli = "glsl",
    task = "glsl",
    mesh = "glsl",
    hlsl = "hlsl",
    hlsli = "hlsl",
    wesl = "wesl",
    spvasm = "spvasm",
  },
})
