/* Does one job through the comgr API, on each file, and prints how many bytes of text it got.
   Usage: client listing|instructions|metadata|assemble ROUNDS FILE... */
#include <amd_comgr.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) (amd_comgr_##call == AMD_COMGR_STATUS_SUCCESS ? (void)0 : (fputs(#call "\n", stderr), exit(1)))

static char *bytes, isa[64] = "amdgcn-amd-amdhsa--gfx1030";
static size_t size, total;

static void act(amd_comgr_action_kind_t action, amd_comgr_data_t object, amd_comgr_data_kind_t made) {
  amd_comgr_data_set_t in, out;
  amd_comgr_action_info_t info;
  amd_comgr_data_t result;
  size_t length;
  OK(create_data_set(&in)), OK(create_data_set(&out)), OK(create_action_info(&info));
  OK(data_set_add(in, object)), OK(action_info_set_isa_name(info, isa));
  OK(do_action(action, info, in, out));
  OK(action_data_get_data(out, made, 0, &result)), OK(get_data(result, &length, NULL));
  char *text = malloc(length);
  OK(get_data(result, &length, text)), total += length, free(text);
  OK(release_data(result)), OK(destroy_data_set(in)), OK(destroy_data_set(out)), OK(destroy_action_info(info));
}

static uint64_t read_code(uint64_t from, char *to, uint64_t wanted, void *user) {
  uint64_t count = wanted < size - from ? wanted : size - from;
  memcpy(to, bytes + from, count);
  return count;
}

static void count_text(const char *text, void *user) { total += strlen(text); }
static void ignore_target(uint64_t address, void *user) {}

static void instructions(void) {
  amd_comgr_disassembly_info_t info;
  Elf64_Ehdr *header = (Elf64_Ehdr *)bytes;
  Elf64_Shdr *section = (Elf64_Shdr *)(bytes + header->e_shoff), *end = section + header->e_shnum;
  OK(create_disassembly_info(isa, read_code, count_text, ignore_target, &info));
  for (; section < end; section++) {
    uint64_t at = section->sh_offset, stop = at + section->sh_size, length;
    for (; section->sh_flags & SHF_EXECINSTR && at < stop; at += length)
      amd_comgr_disassemble_instruction(info, at, NULL, &length);
  }
  OK(destroy_disassembly_info(info));
}

static void walk(amd_comgr_metadata_node_t node);

static amd_comgr_status_t walk_entry(amd_comgr_metadata_node_t key, amd_comgr_metadata_node_t value, void *user) {
  walk(key), walk(value);
  return AMD_COMGR_STATUS_SUCCESS;
}

static void walk(amd_comgr_metadata_node_t node) {
  static char text[1 << 20];
  amd_comgr_metadata_kind_t kind;
  amd_comgr_metadata_node_t item;
  size_t count;
  OK(get_metadata_kind(node, &kind));
  if (kind == AMD_COMGR_METADATA_KIND_MAP) OK(iterate_map_metadata(node, walk_entry, NULL));
  if (kind == AMD_COMGR_METADATA_KIND_STRING)
    OK(get_metadata_string(node, &count, NULL)), OK(get_metadata_string(node, &count, text)), total += count;
  if (kind != AMD_COMGR_METADATA_KIND_LIST) return;
  OK(get_metadata_list_size(node, &count));
  for (size_t i = 0; i < count; i++) OK(index_list_metadata(node, i, &item)), walk(item), OK(destroy_metadata(item));
}

int main(int argc, char **argv) {
  int assembles = !strcmp(argv[1], "assemble");
  for (int arg = 3; arg < argc; arg++) {
    FILE *file = fopen(argv[arg], "rb");
    if (!file) return perror(argv[arg]), 1;
    fseek(file, 0, SEEK_END), size = ftell(file), rewind(file);
    size = fread(bytes = realloc(bytes, size), 1, size, file), fclose(file);
    amd_comgr_data_t object;
    amd_comgr_metadata_node_t root;
    size_t length;
    OK(create_data(assembles ? AMD_COMGR_DATA_KIND_SOURCE : AMD_COMGR_DATA_KIND_EXECUTABLE, &object));
    OK(set_data(object, size, bytes)), OK(set_data_name(object, assembles ? "input.s" : "input"));
    if (!assembles) OK(get_data_isa_name(object, &length, NULL)), OK(get_data_isa_name(object, &length, isa));
    for (int round = atoi(argv[2]); round > 0; round--) {
      if (assembles) act(AMD_COMGR_ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE, object, AMD_COMGR_DATA_KIND_RELOCATABLE);
      else if (!strcmp(argv[1], "listing"))
        act(AMD_COMGR_ACTION_DISASSEMBLE_EXECUTABLE_TO_SOURCE, object, AMD_COMGR_DATA_KIND_SOURCE);
      else if (!strcmp(argv[1], "instructions")) instructions();
      else OK(get_data_metadata(object, &root)), walk(root), OK(destroy_metadata(root));
    }
    OK(release_data(object));
  }
  printf("%zu\n", total);
}
