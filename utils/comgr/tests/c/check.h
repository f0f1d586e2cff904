/* What the parts of the test share. */
#include <amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ISA(target) "amdgcn-amd-amdhsa--" target
#define KIND(name) AMD_COMGR_DATA_KIND_##name
#define ACTION(name) AMD_COMGR_ACTION_##name

/* Each takes a call without its `amd_comgr_`. */
#define OK(call) CHECK(amd_comgr_##call == AMD_COMGR_STATUS_SUCCESS)
#define FAILS(call) CHECK(amd_comgr_##call == AMD_COMGR_STATUS_ERROR)
#define INVALID(call) CHECK(amd_comgr_##call == AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT)
#define CHECK(truth) ((truth) ? (void)0 : fail(__FILE__, __LINE__, #truth, ""))
#define SAME(text, expected) (!strcmp(text, expected) ? (void)0 : fail(__FILE__, __LINE__, #text, text))
#define HAS(text, part) (strstr(text, part) ? (void)0 : fail(__FILE__, __LINE__, #part, text))

/* Asks for the size, then for the bytes. The text lasts until this thread's next query. */
#define QUERY(function, ...) \
  (OK(function(__VA_ARGS__, &answer_size, NULL)), CHECK(answer_size < sizeof answer), \
   OK(function(__VA_ARGS__, &answer_size, answer)), answer[answer_size] = 0, answer)
extern _Thread_local char answer[1 << 16];
extern _Thread_local size_t answer_size;

typedef amd_comgr_data_t Data;
typedef amd_comgr_data_set_t Set;
typedef amd_comgr_action_info_t Info;
typedef amd_comgr_metadata_node_t Node;

/* False for AMD's library. What depends on it is listed in docs/compatibility.md. */
extern bool is_gfxobj;
/* A linked gfx1030 kernel called saxpy. */
extern const char *executable_path;

void fail(const char *file, int line, const char *what, const char *found);
Data make_data(amd_comgr_data_kind_t kind, const char *name, const void *bytes, size_t size);
Data make_text(amd_comgr_data_kind_t kind, const char *name, const char *text);
Data read_executable(amd_comgr_data_kind_t kind);
Data assemble(const char *isa, const char *source);

void test_data(void), test_sets(void), test_infos(void);
void test_listings(void), test_assembly(void), test_other_actions(void), test_instructions(void);
void test_metadata(void), test_isas(void), test_symbols(void), test_symbolizer(void), test_lookup(void);
