gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version)

test_env = environment({
  'GST_PLUGIN_PATH': meson.project_build_root() / 'plugins',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'G_DEBUG': 'fatal-warnings',
})

support_library = static_library('test-support',
  'support/check.c',
  'support/meeting.c',
  'support/simulation.c',
  'support/slow-gmm.c',
  'support/streams.c',
  dependencies: [element_dep, gst_check_dep])
support_dep = declare_dependency(link_with: support_library,
  include_directories: '.',
  dependencies: [element_dep, gst_check_dep])

subdir('support')

# GLib test programs, each made from the C file of that name.
c_tests = [
  'elements/checklist',
  'elements/ffbank',
  'elements/gccphatbeam',
  'elements/gmmenroll',
  'elements/gmmscore',
  'elements/speakerid-turns',
  'elements/speakertrack',
  'elements/votefuse',
  'engines/array-shape',
  'engines/beam',
  'engines/decisions',
  'engines/delay-and-sum',
  'engines/front-end',
  'engines/room-simulator',
  'engines/roster-file',
  'engines/scoring',
  'engines/segments',
  'engines/tracking',
  'engines/training',
  'engines/voice-method',
  'engines/voice-network',
  'kernels/array',
  'kernels/elementwise',
  'kernels/matrix',
  'kernels/mixture',
  'kernels/network',
  'kernels/spatial',
  'kernels/spectrum',
]

foreach name : c_tests
  test(name, executable(name.underscorify(), name + '.c',
      dependencies: [support_dep, training_dep]),
    env: test_env, protocol: 'tap', suite: name.split('/')[0], timeout: 300)
endforeach

subdir('benchmarks')
subdir('experiments')
subdir('fuzz')
