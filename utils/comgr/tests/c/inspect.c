/* Metadata, ISAs, symbols and bundles. */
#include "check.h"

static void print_node(Node node);

static amd_comgr_status_t print_entry(Node key, Node value, void *user) {
  print_node(key), printf(": "), print_node(value), printf(", ");
  return AMD_COMGR_STATUS_SUCCESS;
}

static void print_node(Node node) {
  amd_comgr_metadata_kind_t kind;
  size_t size;
  OK(get_metadata_kind(node, &kind));
  if (kind == AMD_COMGR_METADATA_KIND_STRING) printf("%s", QUERY(get_metadata_string, node));
  if (kind == AMD_COMGR_METADATA_KIND_MAP) printf("{"), OK(iterate_map_metadata(node, print_entry, NULL)), puts("}");
  if (kind != AMD_COMGR_METADATA_KIND_LIST) return;
  OK(get_metadata_list_size(node, &size));
  for (size_t i = 0; i < size; i++) {
    Node item;
    OK(index_list_metadata(node, i, &item)), printf("- "), print_node(item), OK(destroy_metadata(item));
  }
}

static const char *field(Node map, const char *key) {
  Node value;
  OK(metadata_lookup(map, key, &value));
  const char *text = QUERY(get_metadata_string, value);
  OK(destroy_metadata(value));
  return text;
}

static amd_comgr_status_t count_and_fail(Node key, Node value, void *count) {
  ++*(size_t *)count;
  return AMD_COMGR_STATUS_ERROR;
}

/* A note with {"amdhsa.kernels": [{"k": VALUE}], "amdhsa.version": [1, 1]}. */
#define NOTE(value) \
  ".long 7, 39, 32\n.ascii \"AMDGPU\\0\\0\\202\\256amdhsa.kernels\\221\\201\\241k" value \
  "\\256amdhsa.version\"\n.byte 0x92, 1, 1\n.p2align 2\n"

static void test_joined_notes(void) {
  Node root, kernels, second;
  Data data = assemble(ISA("gfx900"), ".section .note,\"a\",@note\n" NOTE("\\7") NOTE("\\303"));
  OK(get_data_metadata(data, &root));
  OK(metadata_lookup(root, "amdhsa.kernels", &kernels)), OK(index_list_metadata(kernels, 1, &second));
  SAME(field(second, "k"), "1");
  print_node(root);
  OK(destroy_metadata(root)), OK(destroy_metadata(kernels)), OK(destroy_metadata(second)), OK(release_data(data));
}

void test_metadata(void) {
  Data data = read_executable(KIND(EXECUTABLE)), bare = assemble(ISA("gfx900"), "s_endpgm\n");
  Node root, kernels, kernel, other;
  size_t size, visits = 0;
  INVALID(get_data_metadata(bare, &root)), OK(release_data(bare));
  INVALID(get_data_metadata((Data){0}, &root));
  INVALID(get_data_metadata(data, NULL));
  OK(get_data_metadata(data, &root));
  print_node(root);
  OK(get_metadata_map_size(root, &size)), CHECK(size == 3);
  OK(iterate_map_metadata(root, count_and_fail, &visits)), CHECK(visits == 3);
  OK(metadata_lookup(root, "amdhsa.kernels", &kernels));
  OK(get_metadata_list_size(kernels, &size)), CHECK(size == 1);
  OK(index_list_metadata(kernels, 0, &kernel));
  SAME(field(kernel, ".name"), "saxpy"), SAME(field(kernel, ".kernarg_segment_size"), "24");

  FAILS(metadata_lookup(root, "absent", &other));
  INVALID(metadata_lookup(kernels, "a", &other));
  INVALID(metadata_lookup(root, NULL, &other));
  INVALID(metadata_lookup(root, "amdhsa.kernels", NULL));
  INVALID(index_list_metadata(kernels, 1, &other));
  INVALID(index_list_metadata(root, 0, &other));
  INVALID(index_list_metadata(kernels, 0, NULL));
  INVALID(get_metadata_kind(root, NULL));
  INVALID(get_metadata_string(root, &size, NULL));
  INVALID(get_metadata_map_size(kernels, &size));
  INVALID(get_metadata_map_size(root, NULL));
  INVALID(get_metadata_list_size(root, &size));
  INVALID(iterate_map_metadata(kernels, print_entry, NULL));
  INVALID(iterate_map_metadata(root, NULL, NULL));
  OK(destroy_metadata(root)), OK(destroy_metadata(kernels)), OK(release_data(data));
  SAME(field(kernel, ".symbol"), "saxpy.kd");
  OK(destroy_metadata(kernel));
  OK(destroy_metadata((Node){0}));
  if (is_gfxobj) INVALID(get_metadata_map_size(kernel, &size)), INVALID(destroy_metadata(kernel));
  test_joined_notes();
}

void test_isas(void) {
  size_t count;
  const char *name;
  Node root;
  INVALID(get_isa_count(NULL));
  OK(get_isa_count(&count));
  INVALID(get_isa_name(count, &name));
  INVALID(get_isa_name(0, NULL));
  for (size_t i = 0; i < count; i++) {
    OK(get_isa_name(i, &name)), OK(get_isa_metadata(name, &root));
    SAME(field(root, "Name"), name);
    bool is_new = strstr(name, "gfx11") || strstr(name, "gfx12") || strstr(name, "gfx94") || strstr(name, "gfx95");
    if (!is_new && !strstr(name, "generic")) print_node(root);
    if (strstr(name, "gfx950")) SAME(field(root, "LocalMemorySize"), "163840");
    OK(destroy_metadata(root));
  }
  OK(get_isa_metadata(ISA("gfx906:sramecc-:xnack+"), &root)), print_node(root), OK(destroy_metadata(root));
  INVALID(get_isa_metadata(ISA("gfx1"), &root));
  INVALID(get_isa_metadata(NULL, &root));
  INVALID(get_isa_metadata(ISA("gfx900"), NULL));

  Data bytes = read_executable(KIND(BYTES)), junk = make_text(KIND(EXECUTABLE), "", "junk");
  INVALID(get_data_isa_name(bytes, &count, NULL)), OK(release_data(bytes));
  INVALID(get_data_isa_name(junk, &count, NULL)), OK(release_data(junk));
}

static amd_comgr_status_t describe_symbol(amd_comgr_symbol_t symbol, void *text) {
  unsigned long long length, size, value;
  amd_comgr_symbol_type_t type;
  bool is_undefined;
  char name[64];
  OK(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_NAME_LENGTH, &length));
  OK(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_NAME, name)), CHECK(strlen(name) == length);
  OK(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_TYPE, &type));
  OK(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_SIZE, &size));
  OK(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_IS_UNDEFINED, &is_undefined));
  OK(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_VALUE, &value));
  INVALID(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_LAST + 1, &value));
  INVALID(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_VALUE, NULL));
  sprintf(strchr(text, 0), "%s %d %llu %d %llu;", name, type, size, is_undefined, value);
  return AMD_COMGR_STATUS_SUCCESS;
}

static void test_demangling(const char *mangled, const char *expected) {
  Data name = make_text(KIND(BYTES), "", mangled), source = make_text(KIND(SOURCE), "", mangled), plain;
  INVALID(demangle_symbol_name(source, &plain));
  INVALID(demangle_symbol_name(name, NULL));
  OK(demangle_symbol_name(name, &plain)), SAME(QUERY(get_data, plain), expected);
  OK(release_data(name)), OK(release_data(source)), OK(release_data(plain));
}

void test_symbols(void) {
  Data object = assemble(ISA("gfx900"), "s_nop 0\n.type f,@function\n.size f,4\nf: s_endpgm\n.quad other\n");
  Data executable = read_executable(KIND(EXECUTABLE)), bytes = read_executable(KIND(BYTES));
  amd_comgr_symbol_t symbol;
  char text[1024] = "";
  OK(iterate_symbols(object, describe_symbol, text)), SAME(text, "f 2 4 0 4;other 0 0 1 0;");
  *text = 0, OK(iterate_symbols(executable, describe_symbol, text)), HAS(text, "saxpy.kd 1 64 0"), puts(text);
  OK(symbol_lookup(object, "f", &symbol));
  *text = 0, describe_symbol(symbol, text), SAME(text, "f 2 4 0 4;");
  FAILS(symbol_lookup(object, "absent", &symbol));
  INVALID(symbol_lookup(bytes, "saxpy", &symbol));
  INVALID(iterate_symbols(bytes, describe_symbol, text));
  INVALID(iterate_symbols(object, NULL, NULL));
  if (is_gfxobj) INVALID(symbol_lookup(object, NULL, &symbol)), INVALID(symbol_lookup(object, "f", NULL));
  OK(release_data(object)), OK(release_data(executable)), OK(release_data(bytes));
  if (is_gfxobj) INVALID(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_NAME, text));
  test_demangling("_Z4axpyIfEvPT_", "void axpy<float>(float*)");
  test_demangling("plain", "plain");
}

static void keep_text(const char *text, void *user) {
  if (user) strcpy(user, text);
}

void test_symbolizer(void) {
  Data object = assemble(ISA("gfx900"), ".file 1 \"/src/k.hip\"\n.type _Z1fi,@function\n.size _Z1fi,8\n_Z1fi:\n"
                                        ".loc 1 7 3\ns_nop 0\n.loc 1 9 5\ns_endpgm\n.Lend:\n"
                                        /* A compilation unit with only its lines and its range. */
                                        ".section .debug_abbrev\n.byte 1, 0x11, 0, 0x10, 0x17, 0x11, 1, 0x12, 6, 0, 0, 0\n"
                                        ".section .debug_info\n.long 24\n.short 4\n.long 0\n.byte 8, 1\n"
                                        ".long 0\n.quad _Z1fi\n.long 8\n");
  Data junk = make_text(KIND(BYTES), "", "junk");
  amd_comgr_symbolizer_info_t info, none = {0};
  char text[256];
  INVALID(create_symbolizer_info(junk, keep_text, &info));
  INVALID(create_symbolizer_info(object, NULL, &info));
  OK(create_symbolizer_info(object, keep_text, &info));
  OK(symbolize(info, 4, true, text)), SAME(text, "f(int) at /src/k.hip:9:5\n\n");
  OK(symbolize(info, 4, false, text)), SAME(text, "f(int)\n0 8\n??:?\n\n");
  OK(symbolize(info, 64, true, text)), SAME(text, "?? at ??:0:0\n\n");
  OK(symbolize(info, 64, false, text)), SAME(text, "??\n0 0\n??:?\n\n");
  if (is_gfxobj) OK(symbolize(info, 0, true, NULL));
  INVALID(symbolize(none, 0, true, text));
  OK(destroy_symbolizer_info(info));
  INVALID(destroy_symbolizer_info(none));
  OK(release_data(object)), OK(release_data(junk));
}

static uint64_t offset_for(Data data, const char *isa) {
  amd_comgr_code_object_info_t found = {isa, 1, 1};
  OK(lookup_code_object(data, &found, 1));
  CHECK(found.size == (found.offset ? 100 : 0));
  return found.offset;
}

void test_lookup(void) {
  const char *ids[] = {"host-x86_64-unknown-linux", "hipv4-" ISA("gfx9-generic"), "hipv4-" ISA("gfx906:xnack-"),
                       "hip-" ISA("gfx900")};
  char table[1024] = "__CLANG_OFFLOAD_BUNDLE__\4", *end = table + 32;
  for (int i = 0; i < 4; i++) {
    uint64_t row[] = {4096 * i, 100, strlen(ids[i])};
    memcpy(end, row, sizeof row), end = stpcpy(end + sizeof row, ids[i]);
  }
  Data bundle = make_data(KIND(FATBIN), "", table, sizeof table), cut = make_data(KIND(BYTES), "", table, 50);
  CHECK(offset_for(bundle, ISA("gfx906:sramecc+:xnack-")) == 8192);
  CHECK(offset_for(bundle, ISA("gfx900:xnack+")) == 12288);
  CHECK(offset_for(bundle, ISA("gfx906:xnack+")) == (is_gfxobj ? 4096 : 0));
  CHECK(offset_for(bundle, ISA("gfx1030")) == 0);

  amd_comgr_code_object_info_t list[] = {{ISA("gfx900"), 1, 1}, {ISA("gfx1030"), 1, 1}};
  Data object = assemble(ISA("gfx1030"), "s_endpgm\n"), source = read_executable(KIND(SOURCE));
  const char *bytes = QUERY(get_data, object);
  Data executable = make_data(KIND(EXECUTABLE), "", bytes, answer_size);
  OK(release_data(object));
  OK(lookup_code_object(executable, list, 2));
  CHECK(list[0].size == 0 && list[1].offset == 0 && list[1].size == answer_size);
  FAILS(lookup_code_object(cut, list, 2));
  INVALID(lookup_code_object(source, list, 2));
  if (is_gfxobj) INVALID(lookup_code_object(bundle, NULL, 1));
  OK(release_data(bundle)), OK(release_data(cut)), OK(release_data(executable)), OK(release_data(source));
}
