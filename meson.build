project('gst-speakerid', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'optimization=3', 'debug=true'])

cc = meson.get_compiler('c')
gnome = import('gnome')

gst_version = '>= 1.22'
gio_dep = dependency('gio-2.0', version: '>= 2.74')
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_audio_dep = dependency('gstreamer-audio-1.0', version: gst_version)
orc_dep = dependency('orc-0.4')
xxhash_dep = dependency('libxxhash')
json_dep = dependency('json-glib-1.0')
lapack_dep = dependency('lapacke')
m_dep = cc.find_library('m')
# A copy of our own keeps us out of the planner that the program's other libraries use.
fftw_dep = dependency('fftw3f')
static_fftw = cc.find_library('fftw3f', static: true, required: false)
if static_fftw.found()
  fftw_deps = [fftw_dep.partial_dependency(compile_args: true), static_fftw]
  add_project_arguments('-DHAVE_PRIVATE_FFTW', language: 'c')
else
  # The threads library has no pkg-config file; it makes the planner thread-safe.
  fftw_deps = [fftw_dep, cc.find_library('fftw3f_threads')]
endif

# ONNX Runtime is not linked, but opened when a model is first run. It is opened
# by its full path, since g_module_open() does not search its caller's run path.
onnxruntime = dependency('libonnxruntime', version: '>= 1.21',
  required: get_option('onnxruntime'))
onnx_dep = onnxruntime
if onnxruntime.found()
  onnx_dep = declare_dependency(dependencies: [
    onnxruntime.partial_dependency(compile_args: true).as_system(),
    dependency('gmodule-no-export-2.0'),
    dependency('libprotobuf-c')])
  onnx_library = get_option('onnxruntime_library')
  if onnx_library == ''
    onnx_libdir = onnxruntime.get_variable('libdir')
    onnx_headers = run_command(find_program('objdump'), '-p',
      onnx_libdir / 'libonnxruntime.so', check: true).stdout()
    onnx_library = onnx_libdir / onnx_headers.split('SONAME')[1].split()[0]
  endif
  add_project_arguments('-DHAVE_ONNXRUNTIME',
    '-DSID_ONNXRUNTIME_LIBRARY="@0@"'.format(onnx_library), language: 'c')
endif
summary('Pretrained models (ONNX Runtime)', onnxruntime.found(), bool_yn: true)

add_project_arguments(
  '-DVERSION="@0@"'.format(meson.project_version()),
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-D_GNU_SOURCE',
  '-fvisibility=hidden',
  '-ffunction-sections',
  '-fdata-sections',
  # Neither changes a result; they let loops with roots, MIN and MAX vectorise.
  '-fno-math-errno',
  '-fno-trapping-math',
  # GObject's callbacks have fixed signatures, and its tables end in { NULL }.
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wvla',
  language: 'c')
# A subproject's default options give way to its parent's, and the kernels crawl at -O0.
if meson.is_subproject()
  add_project_arguments('-O3', language: 'c')
endif
if get_option('optimization') not in ['0', 'g']
  add_project_arguments('-DG_DISABLE_CAST_CHECKS', language: 'c')
endif

top_include = include_directories('.')
# Generated code and the public API ask to be exported, wherever they are linked.
# What is never called is dropped, such as the public library's copy of the model.
hide_static_libraries = ['-Wl,--exclude-libs,ALL', '-Wl,--gc-sections']

subdir('pipelines/recipes')
subdir('gst')
subdir('gst/speakerid')
subdir('plugins')
subdir('pipelines')
if get_option('tests')
  subdir('tests')
endif
