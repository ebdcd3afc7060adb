# Only clang can link these, and tests/fuzz/run sets up a build folder for that.
fuzzers = []
foreach name : [
  'conversions', 'copy_rows', 'keywords', 'moments', 'names', 'numbers', 'packed_rows', 'pgoutput',
  'positions', 'queries', 'templates',
]
  fuzzers += executable(
    name, name + '.c', 'fuzz.c',
    c_args: '-D_GNU_SOURCE',
    include_directories: [public_include, include_directories('../../src')],
    link_with: libincload.get_static_lib(),
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
alias_target('fuzzers', fuzzers)
