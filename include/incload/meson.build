public_headers = files(
  'base.h', 'block.h', 'capture.h', 'control.h',
  'db.h', 'error.h', 'history.h', 'incload.h', 'odbc.h', 'pipeline.h',
  'publish.h', 'report.h', 'run.h', 'source.h', 'strategy.h', 'watermark.h',
)
install_headers(public_headers, subdir: 'incload')
