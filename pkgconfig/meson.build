import('pkgconfig').generate(
  libincload,
  name: 'incload',
  description: 'Incremental loads between databases over ODBC',
)
