/* Calls every function of the comgr API with good and bad arguments.
   Usage: test gfxobj|amd EXECUTABLE
   It exits with 1 if a check fails. What it prints must be the same with both libraries. */
#include "check.h"
#include <pthread.h>

_Thread_local char answer[1 << 16];
_Thread_local size_t answer_size;
bool is_gfxobj;
const char *executable_path;
static _Atomic int failures;

void fail(const char *file, int line, const char *what, const char *found) {
  fprintf(stderr, "%s:%d: failed: %s\n%s", file, line, what, found);
  failures++;
}

Data make_data(amd_comgr_data_kind_t kind, const char *name, const void *bytes, size_t size) {
  Data data;
  OK(create_data(kind, &data));
  OK(set_data(data, size, bytes));
  OK(set_data_name(data, name));
  return data;
}

Data make_text(amd_comgr_data_kind_t kind, const char *name, const char *text) {
  return make_data(kind, name, text, strlen(text));
}

Data read_executable(amd_comgr_data_kind_t kind) {
  char bytes[8192];
  FILE *file = fopen(executable_path, "rb");
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  return make_data(kind, "saxpy", bytes, size);
}

/* Makes objects of its own, and reads one that all threads share. */
static void *work(void *shared) {
  for (int round = 0; round < 20; round++) {
    Node root, target;
    amd_comgr_symbol_t symbol;
    Data own = assemble(ISA("gfx900"), "f: s_endpgm\n");
    OK(symbol_lookup(own, "f", &symbol));
    OK(symbol_lookup(*(Data *)shared, "saxpy", &symbol));
    OK(get_data_metadata(*(Data *)shared, &root));
    OK(metadata_lookup(root, "amdhsa.target", &target));
    OK(destroy_metadata(root));
    HAS(QUERY(get_metadata_string, target), "gfx1030");
    OK(destroy_metadata(target));
    OK(release_data(own));
  }
  return NULL;
}

static void test_threads(void) {
  pthread_t threads[4];
  Data shared = read_executable(KIND(EXECUTABLE));
  for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, work, &shared) == 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  OK(release_data(shared));
}

static void test_version(void) {
  size_t major, minor;
  const char *text;
  amd_comgr_get_version(&major, &minor);
  CHECK(major == 2 && minor == 4);
  for (int status = 0; status < 4; status++) OK(status_string(status, &text)), puts(text);
  INVALID(status_string(4, &text));
  INVALID(status_string(0, NULL));
  if (is_gfxobj) amd_comgr_get_version(NULL, NULL);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  is_gfxobj = !strcmp(argv[1], "gfxobj");
  executable_path = argv[2];
  test_version(), test_data(), test_sets(), test_infos();
  test_listings(), test_assembly(), test_other_actions(), test_instructions();
  test_metadata(), test_isas(), test_symbols(), test_symbolizer(), test_lookup();
  if (is_gfxobj) test_threads();
  return failures != 0;
}
