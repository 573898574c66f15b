# Each of these is compiled once per instruction set.
kernel_sources = files(
  'array.c',
  'elementwise.c',
  'matrix.c',
  'mixture.c',
  'spatial.c',
  'network.c',
  'spectrum.c',
)

# On AArch64 the baseline is NEON, on x86-64 SSE2.
instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma'],
  }
endif

kernel_libraries = []
foreach name, flags : instruction_sets
  kernel_libraries += static_library('speakerid-kernels-' + name, kernel_sources,
    c_args: flags + ['-DSID_ISA_SUFFIX=' + name, '-ffp-contract=fast'],
    include_directories: engine_include,
    dependencies: [gio_dep, m_dep],
    pic: true)
endforeach

engine_sources += files('isa.c')
