/* A host that links neither libmlp nor OpenMP, and loads and unloads a plugin that does. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void* use_plugin(void* path) {
  void* plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  int (*run)(void) = NULL;
  if (plugin != NULL) *(void**)&run = dlsym(plugin, "guest_job");
  if (run == NULL || run() != 0 || dlclose(plugin) != 0) {
    fprintf(stderr, "the plugin failed: %s\n", dlerror());
    exit(1);
  }
  usleep(50000); /* idle OpenMP threads are still spinning, in code that must still be there */
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  /* A thread that ends after dlclose runs the destructors of the library's thread-local state. */
  pthread_t thread;
  if (pthread_create(&thread, NULL, use_plugin, argv[1]) != 0) return 1;
  pthread_join(thread, NULL);
  use_plugin(argv[1]);
  use_plugin(argv[1]);
  return 0;
}
