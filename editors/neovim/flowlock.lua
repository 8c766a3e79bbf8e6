vim.filetype.add({ extension = { wf = "flowlock" } })

vim.lsp.config("flowlock", {
  cmd = { "flowlock", "lsp" },
  filetypes = { "flowlock", "yaml" },
  root_markers = { ".git" },
})
vim.lsp.enable("flowlock")

vim.api.nvim_create_autocmd("FileType", {
  pattern = "flowlock",
  command = [[setlocal commentstring=#\ %s expandtab shiftwidth=2 iskeyword+=-]],
})
