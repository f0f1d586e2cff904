/* Assembly and disassembly. */
#include "check.h"

#define OPTIONS(...) ((const char *[]){__VA_ARGS__, NULL})

typedef struct {
  amd_comgr_status_t status;
  Set result;
} Outcome;

static const char SAMPLE[] = ".type f,@function\n"
                             "f: s_load_dwordx2 s[0:1], s[4:5], 0x0\n"
                             "s_cbranch_scc0 .Lend\n"
                             "s_branch inner\n"
                             "inner: v_mov_b32 v2, 0x12345\n"
                             ".long 0xffffffff, 0, 0, 0xc0060041, 0\n"
                             ".Lend: s_endpgm\n"
                             ".type table,@object\n"
                             "table: .ascii \"some letters\"\n"
                             ".section .text.other,\"ax\"\n"
                             "s_endpgm\n"
                             ".long 0, 0\n";

/* Runs an action on `input`, which it releases, and a file for `.include`. */
static Outcome act(amd_comgr_action_kind_t kind, const char *isa, Data input, const char **options) {
  Outcome outcome;
  Set inputs;
  Info info;
  size_t count = 0;
  while (options && options[count]) count++;
  Data included = make_text(KIND(INCLUDE), "end.s", "s_endpgm\n");
  OK(create_data_set(&inputs)), OK(create_data_set(&outcome.result)), OK(create_action_info(&info));
  OK(data_set_add(inputs, input)), OK(data_set_add(inputs, included));
  OK(action_info_set_isa_name(info, isa)), OK(action_info_set_logging(info, true));
  OK(action_info_set_language(info, AMD_COMGR_LANGUAGE_HIP));
  OK(action_info_set_option_list(info, options, count));
  outcome.status = amd_comgr_do_action(kind, info, inputs, outcome.result);
  OK(release_data(input)), OK(release_data(included));
  OK(destroy_data_set(inputs)), OK(destroy_action_info(info));
  return outcome;
}

static Data only(Outcome outcome, amd_comgr_data_kind_t kind) {
  Data data = {0};
  size_t count;
  OK(action_data_count(outcome.result, kind, &count)), CHECK(count == 1);
  OK(action_data_get_data(outcome.result, kind, 0, &data));
  return data;
}

static const char *text_of(Outcome outcome, amd_comgr_data_kind_t kind) {
  Data data = only(outcome, kind);
  const char *text = QUERY(get_data, data);
  OK(release_data(data));
  return text;
}

/* The text of one kind, from an action that must end with `status`. */
static const char *finish(Outcome outcome, amd_comgr_status_t status, amd_comgr_data_kind_t kind) {
  if (outcome.status != status) fail(__FILE__, __LINE__, "the status", text_of(outcome, KIND(LOG)));
  const char *text = text_of(outcome, kind);
  OK(destroy_data_set(outcome.result));
  return text;
}

static Outcome try_source(const char *isa, const char *name, const char *source, const char **options) {
  return act(ACTION(ASSEMBLE_SOURCE_TO_RELOCATABLE), isa, make_text(KIND(SOURCE), name, source), options);
}

static Data object_of(Outcome outcome) {
  CHECK(outcome.status == AMD_COMGR_STATUS_SUCCESS);
  Data object = only(outcome, KIND(RELOCATABLE));
  OK(destroy_data_set(outcome.result));
  return object;
}

Data assemble(const char *isa, const char *source) { return object_of(try_source(isa, "a.s", source, NULL)); }

static Outcome list(const char *isa, Data object, const char **options) {
  return act(ACTION(DISASSEMBLE_RELOCATABLE_TO_SOURCE), isa, object, options);
}

static const char *listing(const char *isa, Data object, const char **options) {
  return finish(list(isa, object, options), AMD_COMGR_STATUS_SUCCESS, KIND(SOURCE));
}

/* Prints all but the format's name. */
static void print_listing(const char *text) {
  const char *heading = is_gfxobj ? "\n:\tfile format ELF64-amdgpu\n" : "\n:\tfile format elf64-amdgpu\n";
  CHECK(!strncmp(text, heading, strlen(heading)));
  puts(text + strlen(heading));
}

void test_listings(void) {
  const char *isa = ISA("gfx803");
  Outcome outcome = list(isa, assemble(isa, SAMPLE), OPTIONS("-file-headers", "-file headers", "-de\\mangle", "x"));
  SAME(text_of(outcome, KIND(LOG)), ": Unknown command line argument '-file headers'.  Try: ' --help'\n"
                                    ": Did you mean '--file-headers'?\n"
                                    ": Unknown command line argument '-de\\mangle'.  Try: ' --help'\n"
                                    ": Did you mean '--demangle'?\n"
                                    ": Unknown command line argument 'x'.  Try: ' --help'\n");
  Data source = only(outcome, KIND(SOURCE));
  SAME(QUERY(get_data_name, source), "a.s.o.s"), OK(release_data(source));
  const char *text = finish(outcome, AMD_COMGR_STATUS_SUCCESS, KIND(SOURCE));
  HAS(text, "\n\nDisassembly of section .text:\nf:\n\ts_load_dwordx2 s[0:1], s[4:5], 0x0 ");
  HAS(text, "// 000000000008: BF840008  <inner+0x1C>\n\ts_branch inner ");
  HAS(text, "00012345 \n <unknown>\n\tv_cndmask_b32_e32 ");
  HAS(text, "table:\n      30:\t 73 6f 6d 65");
  print_listing(text);
  text = listing(isa, assemble(isa, SAMPLE), OPTIONS("-start-address=8", "-stop-address=0x10"));
  CHECK(strstr(text, "s_branch") && !strstr(text, "s_load") && !strstr(text, "v_mov"));
  print_listing(text = listing(isa, assemble(isa, SAMPLE), OPTIONS("-section=.text.other")));
  CHECK(!strstr(text, "s_branch") && !strstr(text, "v_cndmask"));
  HAS(listing(isa, assemble(isa, SAMPLE), OPTIONS("-t")), "SYMBOL TABLE:");
  HAS(listing(isa, assemble(isa, "s_mov_b32 s0, x@rel32@lo\n"), OPTIONS("-r")), "R_AMDGPU_REL32_LO\tx");

  Data executable = read_executable(KIND(EXECUTABLE));
  outcome = act(ACTION(DISASSEMBLE_EXECUTABLE_TO_SOURCE), ISA("gfx1030"), executable, NULL);
  print_listing(text = finish(outcome, AMD_COMGR_STATUS_SUCCESS, KIND(SOURCE)));
  HAS(text, "saxpy:\n\ts_load_dword");
  outcome = act(ACTION(DISASSEMBLE_BYTES_TO_SOURCE), ISA("gfx1030"), read_executable(KIND(BYTES)), NULL);
  HAS(finish(outcome, AMD_COMGR_STATUS_SUCCESS, KIND(SOURCE)), "saxpy:\n");

  text = finish(list(isa, make_text(KIND(RELOCATABLE), "junk", "junk"), NULL), AMD_COMGR_STATUS_ERROR, KIND(LOG));
  if (is_gfxobj) SAME(text, "error: 'junk': not an ELF file\n");
  finish(list(NULL, assemble(isa, SAMPLE), NULL), AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT, KIND(LOG));
  if (!is_gfxobj) return;

  outcome = act(ACTION(DISASSEMBLE_BYTES_TO_SOURCE), isa, make_data(KIND(BYTES), "", "\0\0\x81\xbf", 4), NULL);
  HAS(finish(outcome, AMD_COMGR_STATUS_SUCCESS, KIND(SOURCE)), "\n\ts_endpgm ");
  size_t count;
  outcome = list(isa, assemble(isa, ".fill 50000, 4, 0xbf800000\n"), NULL);
  source = only(outcome, KIND(SOURCE));
  OK(get_data(source, &count, NULL)), CHECK(count / 50000 == sizeof "// 000000000000: BF800000 " + 60);
  OK(release_data(source)), OK(destroy_data_set(outcome.result));

  OK(get_isa_count(&count));
  while (count--) {
    OK(get_isa_name(count, &isa));
    Data object = assemble(isa, "v_mov_b32 v1, v2\n");
    SAME(QUERY(get_data_isa_name, object), isa);
    HAS(listing(isa, object, NULL), "\tv_mov_b32_e32 v1, v2 ");
  }
}

void test_assembly(void) {
  const char *isa = ISA("gfx1010:xnack+"), *source = "s_nop X\nv_cmp_eq_u32 vcc, 0, v0\n.include \"end.s\"\n";
  Data object = object_of(try_source(isa, "k.s", source, OPTIONS("-Wa,-defsym,X=3", "-mwavefrontsize64", "-O3")));
  SAME(QUERY(get_data_name, object), "k.s.o");
  SAME(QUERY(get_data_isa_name, object), isa);
  const char *text = listing(isa, object, NULL);
  HAS(text, "s_nop 3"), HAS(text, "s_endpgm");

  enum { ABI_VERSION = 8 };
  CHECK(finish(try_source(isa, "k.s", "\n", NULL), 0, KIND(RELOCATABLE))[ABI_VERSION] == 2);
  CHECK(finish(try_source(isa, "k.s", "\n", OPTIONS("-mcode-object-version=5")), 0, KIND(RELOCATABLE))[ABI_VERSION] == 3);
  SAME(finish(try_source(isa, "k.s", "\n", OPTIONS("-foo")), 0, KIND(LOG)), "error: unknown argument: '-foo'\n");
  text = finish(try_source(isa, "k.s", "bad x\n", NULL), AMD_COMGR_STATUS_ERROR, KIND(LOG));
  HAS(text, "k.s:1:1: error: invalid instruction");
  if (!is_gfxobj) return;
  text = finish(try_source(isa, "k.S", "\n#if 0\ns_nop 0\n#endif\n", NULL), AMD_COMGR_STATUS_ERROR, KIND(LOG));
  SAME(text, "error: k.S:2: this library has no C preprocessor\n");
}

void test_other_actions(void) {
  Set set;
  Info info;
  OK(create_data_set(&set)), OK(create_action_info(&info));
  INVALID(do_action(ACTION(LAST) + 1, info, set, set));
  INVALID(do_action(ACTION(COMPILE_SOURCE_TO_BC), info, set, set));
  INVALID(do_action(ACTION(DISASSEMBLE_BYTES_TO_SOURCE), info, (Set){0}, set));
  INVALID(do_action(ACTION(DISASSEMBLE_BYTES_TO_SOURCE), info, set, (Set){0}));
  if (is_gfxobj) INVALID(do_action(ACTION(DISASSEMBLE_BYTES_TO_SOURCE), (Info){0}, set, set));
  OK(destroy_data_set(set)), OK(destroy_action_info(info));
  for (int kind = 0; is_gfxobj && kind <= ACTION(LAST); kind++) {
    if (kind >= ACTION(ASSEMBLE_SOURCE_TO_RELOCATABLE) && kind <= ACTION(DISASSEMBLE_BYTES_TO_SOURCE)) continue;
    Outcome outcome = act(kind, ISA("gfx900"), make_text(KIND(SOURCE), "a.hip", ";"), NULL);
    const char *log = finish(outcome, AMD_COMGR_STATUS_ERROR, KIND(LOG));
    HAS(log, "needs a compiler or a linker");
  }
}

enum { BASE = 0x1000 };
static const uint32_t WORDS[] = {0x7e0002ff, 0x12345, 0xbf84fffd, 0xffffffff, 0xc0060041, 0, 0x7e0002ff};

static uint64_t read_words(uint64_t from, char *to, uint64_t size, void *user) {
  uint64_t left = BASE + sizeof WORDS - from, count = size < left ? size : left;
  memcpy(to, (const char *)WORDS + (from - BASE), count);
  return count;
}

static void append_text(const char *text, void *user) { strcat(user, text); }
static void append_target(uint64_t address, void *user) { sprintf(strchr(user, 0), " -> %x", (unsigned)address); }

void test_instructions(void) {
  amd_comgr_disassembly_info_t info, none = {0};
  char text[1024] = "";
  uint64_t size;
  INVALID(create_disassembly_info(NULL, read_words, append_text, append_target, &info));
  INVALID(create_disassembly_info(ISA("gfx1"), read_words, append_text, append_target, &info));
  INVALID(create_disassembly_info(ISA("gfx900"), NULL, append_text, append_target, &info));
  INVALID(create_disassembly_info(ISA("gfx900"), read_words, NULL, append_target, &info));
  INVALID(create_disassembly_info(ISA("gfx900"), read_words, append_text, NULL, &info));
  INVALID(create_disassembly_info(ISA("gfx900"), read_words, append_text, append_target, NULL));
  OK(create_disassembly_info(ISA("gfx900"), read_words, append_text, append_target, &info));
  for (uint64_t address = BASE; address < BASE + sizeof WORDS; address += size) {
    int status = amd_comgr_disassemble_instruction(info, address, text, &size);
    sprintf(strchr(text, 0), " (%d, %d)\n", status, (int)size);
  }
  SAME(text, "\tv_mov_b32_e32 v0, 0x12345 (0, 8)\n"
             "\ts_cbranch_scc0 65533 -> 1000 (0, 4)\n"
             " (1, 4)\n"
             "\ts_load_dwordx2 s[0:1], s[2:3], 0x0 ; Warning: SGPR_64: scalar reg isn't aligned 1 (0, 8)\n"
             " (1, 4)\n");
  FAILS(disassemble_instruction(info, BASE + sizeof WORDS, text, &size));
  INVALID(disassemble_instruction(info, BASE, text, NULL));
  INVALID(disassemble_instruction(none, BASE, text, &size));
  OK(destroy_disassembly_info(info));
  INVALID(destroy_disassembly_info(none));
}
