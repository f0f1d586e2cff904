/* The comgr API, version 2.4, as gfxobj implements it.

   These rules hold for every function:

   - A null pointer, a number outside its enumeration, and a handle that is stale or of another type give
     AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT, unless a comment says what null means.
   - A function that takes `size` and a buffer is a query. With a null buffer it sets *size; for text, that
     counts the closing zero. Otherwise it copies at most *size bytes, and leaves *size alone.
   - Strings and bytes that are passed in are copied.
   - Any thread may call any function, also on the same objects. A callback runs on the caller's thread, and
     may call the library. It must return: neither longjmp nor an exception may leave it. */

#ifndef AMD_COMGR_H_
#define AMD_COMGR_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AMD_COMGR_INTERFACE_VERSION_MAJOR 2
#define AMD_COMGR_INTERFACE_VERSION_MINOR 4

#ifdef __cplusplus
extern "C" {
#endif

typedef enum amd_comgr_status_s {
  AMD_COMGR_STATUS_SUCCESS = 0,
  AMD_COMGR_STATUS_ERROR = 1,
  AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT = 2,
  AMD_COMGR_STATUS_ERROR_OUT_OF_RESOURCES = 3
} amd_comgr_status_t;

typedef struct amd_comgr_data_s { uint64_t handle; } amd_comgr_data_t;
typedef struct amd_comgr_data_set_s { uint64_t handle; } amd_comgr_data_set_t;
typedef struct amd_comgr_action_info_s { uint64_t handle; } amd_comgr_action_info_t;
typedef struct amd_comgr_metadata_node_s { uint64_t handle; } amd_comgr_metadata_node_t;
typedef struct amd_comgr_symbol_s { uint64_t handle; } amd_comgr_symbol_t;
typedef struct amd_comgr_disassembly_info_s { uint64_t handle; } amd_comgr_disassembly_info_t;
typedef struct amd_comgr_symbolizer_info_s { uint64_t handle; } amd_comgr_symbolizer_info_t;

/* A status as static text. */
amd_comgr_status_t amd_comgr_status_string(amd_comgr_status_t status, const char **text);

/* The version of the API. */
void amd_comgr_get_version(size_t *major, size_t *minor);

/* ---- Data objects: named bytes of some kind, with a count of references ---- */

typedef enum amd_comgr_data_kind_s {
  AMD_COMGR_DATA_KIND_UNDEF = 0,
  AMD_COMGR_DATA_KIND_SOURCE = 1,
  AMD_COMGR_DATA_KIND_INCLUDE = 2,
  AMD_COMGR_DATA_KIND_PRECOMPILED_HEADER = 3,
  AMD_COMGR_DATA_KIND_DIAGNOSTIC = 4,
  AMD_COMGR_DATA_KIND_LOG = 5,
  AMD_COMGR_DATA_KIND_BC = 6,
  AMD_COMGR_DATA_KIND_RELOCATABLE = 7,
  AMD_COMGR_DATA_KIND_EXECUTABLE = 8,
  AMD_COMGR_DATA_KIND_BYTES = 9,
  AMD_COMGR_DATA_KIND_FATBIN = 16,
  AMD_COMGR_DATA_KIND_LAST = AMD_COMGR_DATA_KIND_FATBIN
} amd_comgr_data_kind_t;

/* The caller gets one reference. The object goes with its last one, be that the caller's or a set's. */
amd_comgr_status_t amd_comgr_create_data(amd_comgr_data_kind_t kind, amd_comgr_data_t *data);
amd_comgr_status_t amd_comgr_release_data(amd_comgr_data_t data);
amd_comgr_status_t amd_comgr_get_data_kind(amd_comgr_data_t data, amd_comgr_data_kind_t *kind);

/* Replaces the contents. A size of 0 is invalid. */
amd_comgr_status_t amd_comgr_set_data(amd_comgr_data_t data, size_t size, const char *bytes);

/* Replaces the contents with a part of a file, which must lie inside it. The descriptor may be closed
   afterwards, but the file must not change while the object holds it. ERROR if it cannot be read. */
amd_comgr_status_t amd_comgr_set_data_from_file_slice(
    amd_comgr_data_t data, int file_descriptor, uint64_t offset, uint64_t size);

/* Invalid until the object has contents. */
amd_comgr_status_t amd_comgr_get_data(amd_comgr_data_t data, size_t *size, char *bytes);

/* Messages, results and `.include` use the name. Null is the empty name. */
amd_comgr_status_t amd_comgr_set_data_name(amd_comgr_data_t data, const char *name);
amd_comgr_status_t amd_comgr_get_data_name(amd_comgr_data_t data, size_t *size, char *name);

/* ---- Data sets: data objects in the order in which they were added ---- */

amd_comgr_status_t amd_comgr_create_data_set(amd_comgr_data_set_t *set);
amd_comgr_status_t amd_comgr_destroy_data_set(amd_comgr_data_set_t set);

/* The set takes a reference, unless it has the object already. The object's name must have been set. */
amd_comgr_status_t amd_comgr_data_set_add(amd_comgr_data_set_t set, amd_comgr_data_t data);

/* Removes the objects of one kind, or all for UNDEF. */
amd_comgr_status_t amd_comgr_data_set_remove(amd_comgr_data_set_t set, amd_comgr_data_kind_t kind);

/* Both see only the objects of one kind. The caller gets a reference, and must release it. */
amd_comgr_status_t amd_comgr_action_data_count(
    amd_comgr_data_set_t set, amd_comgr_data_kind_t kind, size_t *count);
amd_comgr_status_t amd_comgr_action_data_get_data(
    amd_comgr_data_set_t set, amd_comgr_data_kind_t kind, size_t index, amd_comgr_data_t *data);

/* ---- Actions ---- */

typedef enum amd_comgr_language_s {
  AMD_COMGR_LANGUAGE_NONE = 0,
  AMD_COMGR_LANGUAGE_OPENCL_1_2 = 1,
  AMD_COMGR_LANGUAGE_OPENCL_2_0 = 2,
  AMD_COMGR_LANGUAGE_HC = 3,
  AMD_COMGR_LANGUAGE_HIP = 4,
  AMD_COMGR_LANGUAGE_LAST = AMD_COMGR_LANGUAGE_HIP
} amd_comgr_language_t;

/* Only ASSEMBLE and the three DISASSEMBLE actions run. The others fail, and the log says why. */
typedef enum amd_comgr_action_kind_s {
  AMD_COMGR_ACTION_SOURCE_TO_PREPROCESSOR = 0,
  AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS = 1,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_BC = 2,
  AMD_COMGR_ACTION_ADD_DEVICE_LIBRARIES = 3,
  AMD_COMGR_ACTION_LINK_BC_TO_BC = 4,
  AMD_COMGR_ACTION_OPTIMIZE_BC_TO_BC = 5,
  AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE = 6,
  AMD_COMGR_ACTION_CODEGEN_BC_TO_ASSEMBLY = 7,
  AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_RELOCATABLE = 8,
  AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE = 9,
  AMD_COMGR_ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE = 10,
  AMD_COMGR_ACTION_DISASSEMBLE_RELOCATABLE_TO_SOURCE = 11,
  AMD_COMGR_ACTION_DISASSEMBLE_EXECUTABLE_TO_SOURCE = 12,
  AMD_COMGR_ACTION_DISASSEMBLE_BYTES_TO_SOURCE = 13,
  AMD_COMGR_ACTION_COMPILE_SOURCE_TO_FATBIN = 14,
  AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC = 15,
  AMD_COMGR_ACTION_LAST = AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC
} amd_comgr_action_kind_t;

/* An action info holds an action's settings. All start empty or off, and a null string empties one. */
amd_comgr_status_t amd_comgr_create_action_info(amd_comgr_action_info_t *info);
amd_comgr_status_t amd_comgr_destroy_action_info(amd_comgr_action_info_t info);

/* Every action needs an ISA name. */
amd_comgr_status_t amd_comgr_action_info_set_isa_name(amd_comgr_action_info_t info, const char *isa_name);
amd_comgr_status_t amd_comgr_action_info_get_isa_name(
    amd_comgr_action_info_t info, size_t *size, char *isa_name);

/* No action that runs uses the language. */
amd_comgr_status_t amd_comgr_action_info_set_language(
    amd_comgr_action_info_t info, amd_comgr_language_t language);
amd_comgr_status_t amd_comgr_action_info_get_language(
    amd_comgr_action_info_t info, amd_comgr_language_t *language);

/* Options are a list, whose items are never split, or else one string of words. The last setter decides,
   and the getters of the other form give ERROR. A new info has the empty string. */
amd_comgr_status_t amd_comgr_action_info_set_option_list(
    amd_comgr_action_info_t info, const char *options[], size_t count);
amd_comgr_status_t amd_comgr_action_info_get_option_list_count(amd_comgr_action_info_t info, size_t *count);
amd_comgr_status_t amd_comgr_action_info_get_option_list_item(
    amd_comgr_action_info_t info, size_t index, size_t *size, char *option);
amd_comgr_status_t amd_comgr_action_info_set_options(amd_comgr_action_info_t info, const char *options);
amd_comgr_status_t amd_comgr_action_info_get_options(
    amd_comgr_action_info_t info, size_t *size, char *options);

/* Where `.include` looks for what the input set does not have. */
amd_comgr_status_t amd_comgr_action_info_set_working_directory_path(
    amd_comgr_action_info_t info, const char *path);
amd_comgr_status_t amd_comgr_action_info_get_working_directory_path(
    amd_comgr_action_info_t info, size_t *size, char *path);

/* With logging, each action adds a LOG object to its result, also when it fails. */
amd_comgr_status_t amd_comgr_action_info_set_logging(amd_comgr_action_info_t info, bool logging);
amd_comgr_status_t amd_comgr_action_info_get_logging(amd_comgr_action_info_t info, bool *logging);

/* Turns each object of the action's kind in `input` into a new one in `result`, whose name has ".s" or ".o"
   added. `result` keeps what it had. The first object that fails ends the action with ERROR. */
amd_comgr_status_t amd_comgr_do_action(
    amd_comgr_action_kind_t kind, amd_comgr_action_info_t info, amd_comgr_data_set_t input,
    amd_comgr_data_set_t result);

/* ---- Metadata: trees of maps, lists and strings. Numbers are decimal strings ---- */

typedef enum amd_comgr_metadata_kind_s {
  AMD_COMGR_METADATA_KIND_NULL = 0,
  AMD_COMGR_METADATA_KIND_STRING = 1,
  AMD_COMGR_METADATA_KIND_MAP = 2,
  AMD_COMGR_METADATA_KIND_LIST = 3,
  AMD_COMGR_METADATA_KIND_LAST = AMD_COMGR_METADATA_KIND_LIST
} amd_comgr_metadata_kind_t;

/* The root of a code object's metadata; invalid if it has none. The tree outlives the data object. */
amd_comgr_status_t amd_comgr_get_data_metadata(amd_comgr_data_t data, amd_comgr_metadata_node_t *root);

/* Destroy each node that a function returns, once, in any order. */
amd_comgr_status_t amd_comgr_destroy_metadata(amd_comgr_metadata_node_t node);
amd_comgr_status_t amd_comgr_get_metadata_kind(
    amd_comgr_metadata_node_t node, amd_comgr_metadata_kind_t *kind);

/* For the rest, a node of another kind is invalid. */
amd_comgr_status_t amd_comgr_get_metadata_string(amd_comgr_metadata_node_t node, size_t *size, char *string);
amd_comgr_status_t amd_comgr_get_metadata_list_size(amd_comgr_metadata_node_t node, size_t *size);
amd_comgr_status_t amd_comgr_index_list_metadata(
    amd_comgr_metadata_node_t node, size_t index, amd_comgr_metadata_node_t *value);
amd_comgr_status_t amd_comgr_get_metadata_map_size(amd_comgr_metadata_node_t node, size_t *size);

/* ERROR if the map lacks the key. */
amd_comgr_status_t amd_comgr_metadata_lookup(
    amd_comgr_metadata_node_t node, const char *key, amd_comgr_metadata_node_t *value);

/* Visits every entry in the order of the keys, whatever `visit` returns. It only borrows its nodes. */
amd_comgr_status_t amd_comgr_iterate_map_metadata(
    amd_comgr_metadata_node_t node, amd_comgr_status_t (*visit)(amd_comgr_metadata_node_t key,
    amd_comgr_metadata_node_t value, void *user), void *user);

/* ---- ISAs, named as in "amdgcn-amd-amdhsa--gfx90a:xnack-" ---- */

/* One static name for each processor. */
amd_comgr_status_t amd_comgr_get_isa_count(size_t *count);
amd_comgr_status_t amd_comgr_get_isa_name(size_t index, const char **isa_name);

/* A map of the ISA's features and limits. */
amd_comgr_status_t amd_comgr_get_isa_metadata(const char *isa_name, amd_comgr_metadata_node_t *root);

/* Of a RELOCATABLE or an EXECUTABLE. */
amd_comgr_status_t amd_comgr_get_data_isa_name(amd_comgr_data_t data, size_t *size, char *isa_name);

typedef struct code_object_info_s {
  const char *isa;
  size_t size;
  uint64_t offset;
} amd_comgr_code_object_info_t;

/* For each `isa`, sets the size and offset of the code object that such a GPU loads, or zeroes. `data` is a
   FATBIN, of which only the table is read, an EXECUTABLE, or BYTES that hold either. ERROR if the bundle is
   damaged or compressed. */
amd_comgr_status_t amd_comgr_lookup_code_object(
    amd_comgr_data_t data, amd_comgr_code_object_info_t *list, size_t count);

/* ---- Symbols: those of .symtab in a RELOCATABLE, and of .dynsym in an EXECUTABLE ---- */

typedef enum amd_comgr_symbol_type_s {
  AMD_COMGR_SYMBOL_TYPE_UNKNOWN = -1,
  AMD_COMGR_SYMBOL_TYPE_NOTYPE = 0,
  AMD_COMGR_SYMBOL_TYPE_OBJECT = 1,
  AMD_COMGR_SYMBOL_TYPE_FUNC = 2,
  AMD_COMGR_SYMBOL_TYPE_SECTION = 3,
  AMD_COMGR_SYMBOL_TYPE_FILE = 4,
  AMD_COMGR_SYMBOL_TYPE_COMMON = 5,
  AMD_COMGR_SYMBOL_TYPE_AMDGPU_HSA_KERNEL = 10
} amd_comgr_symbol_type_t;

/* NAME is NAME_LENGTH characters and a zero, TYPE an amd_comgr_symbol_type_t, IS_UNDEFINED a bool, and each
   of the others a uint64_t. */
typedef enum amd_comgr_symbol_info_s {
  AMD_COMGR_SYMBOL_INFO_NAME_LENGTH = 0,
  AMD_COMGR_SYMBOL_INFO_NAME = 1,
  AMD_COMGR_SYMBOL_INFO_TYPE = 2,
  AMD_COMGR_SYMBOL_INFO_SIZE = 3,
  AMD_COMGR_SYMBOL_INFO_IS_UNDEFINED = 4,
  AMD_COMGR_SYMBOL_INFO_VALUE = 5,
  AMD_COMGR_SYMBOL_INFO_LAST = AMD_COMGR_SYMBOL_INFO_VALUE
} amd_comgr_symbol_info_t;

/* Visits every symbol, whatever `visit` returns. A symbol lasts as long as its data object. */
amd_comgr_status_t amd_comgr_iterate_symbols(
    amd_comgr_data_t data, amd_comgr_status_t (*visit)(amd_comgr_symbol_t symbol, void *user), void *user);

/* ERROR if no symbol has the name. */
amd_comgr_status_t amd_comgr_symbol_lookup(
    amd_comgr_data_t data, const char *name, amd_comgr_symbol_t *symbol);
amd_comgr_status_t amd_comgr_symbol_get_info(
    amd_comgr_symbol_t symbol, amd_comgr_symbol_info_t attribute, void *value);

/* From BYTES to new BYTES, which the caller releases. A name that is not mangled is copied. */
amd_comgr_status_t amd_comgr_demangle_symbol_name(amd_comgr_data_t mangled, amd_comgr_data_t *demangled);

/* For a RELOCATABLE, an EXECUTABLE, or BYTES that hold either. */
amd_comgr_status_t amd_comgr_create_symbolizer_info(
    amd_comgr_data_t code_object, void (*print)(const char *text, void *user),
    amd_comgr_symbolizer_info_t *info);
amd_comgr_status_t amd_comgr_destroy_symbolizer_info(amd_comgr_symbolizer_info_t info);

/* Prints "FUNCTION at FILE:LINE:COLUMN" for code, and the symbol with its start and size for data. What is
   not known is "??". */
amd_comgr_status_t amd_comgr_symbolize(
    amd_comgr_symbolizer_info_t info, uint64_t address, bool is_code, void *user);

/* ---- One instruction at a time ---- */

/* `read` copies up to `size` bytes and returns how many it could. `print` gets an instruction's text, and
   `annotate` then gets the target if it is a branch. */
amd_comgr_status_t amd_comgr_create_disassembly_info(
    const char *isa_name, uint64_t (*read)(uint64_t from, char *to, uint64_t size, void *user),
    void (*print)(const char *text, void *user), void (*annotate)(uint64_t address, void *user),
    amd_comgr_disassembly_info_t *info);
amd_comgr_status_t amd_comgr_destroy_disassembly_info(amd_comgr_disassembly_info_t info);

/* Sets *size to the instruction's length. For bytes that are no instruction it gives ERROR, and how many to
   skip. If nothing can be read it gives ERROR, and leaves *size alone. */
amd_comgr_status_t amd_comgr_disassemble_instruction(
    amd_comgr_disassembly_info_t info, uint64_t address, void *user, uint64_t *size);

#ifdef __cplusplus
}
#endif

#endif
