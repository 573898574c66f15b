# In a folder of its own, so that only the tests that ask for it see it.
shared_module('gstmockmicrophones', 'mock-microphones.c', dependencies: gst_dep)
