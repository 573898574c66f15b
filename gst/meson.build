# Engines are included as "features/front-end.h".
engine_include = include_directories('.')
engine_deps = [gio_dep, json_dep, orc_dep, xxhash_dep, m_dep, fftw_deps, onnx_dep]
engine_sources = []
engine_headers = []

subdir('kernels')
subdir('base')
subdir('array')
subdir('network')
subdir('features')
subdir('methods')
subdir('segment')
subdir('embed')
subdir('gmm')
subdir('scoring')
subdir('tracking')
subdir('recipe')
subdir('roster')
subdir('labels')

# Generated code is not held to our warnings.
generated_library = static_library('speakerid-generated', orc_sources, shipped_data, onnx_format,
  c_args: '-w', dependencies: [gio_dep, orc_dep, onnx_dep], pic: true)

engine_library = static_library('speakerid-engines', engine_sources, engine_headers,
  include_directories: engine_include,
  dependencies: engine_deps,
  link_with: [kernel_libraries, generated_library],
  pic: true)
engine_dep = declare_dependency(link_with: engine_library,
  sources: engine_headers,
  include_directories: engine_include,
  dependencies: engine_deps)

subdir('training')
