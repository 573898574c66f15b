targets = static_library('fuzz-targets', 'targets.c', 'fuzzer.c', dependencies: engine_dep)

test('fuzz/replay',
  executable('replay', 'replay.c',
    c_args: '-DSEEDS="@0@"'.format(meson.current_source_dir() / 'seeds'),
    link_with: targets, dependencies: engine_dep),
  env: test_env, protocol: 'tap', suite: 'fuzz', timeout: 300)

if cc.get_id() == 'clang'
  executable('fuzzer', link_whole: targets, link_args: '-fsanitize=fuzzer',
    dependencies: engine_dep, build_by_default: false)
endif
