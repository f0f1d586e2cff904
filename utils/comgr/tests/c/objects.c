/* Data objects, sets and action infos. */
#include "check.h"

static void test_slices(Data data) {
  FILE *file = tmpfile();
  for (int i = 0; i < 20000; i++) fprintf(file, "%05d", i);
  fflush(file);
  OK(set_data_from_file_slice(data, fileno(file), 5, 10));
  SAME(QUERY(get_data, data), "0000100002");
  FAILS(set_data_from_file_slice(data, -1, 0, 4));
  INVALID(set_data_from_file_slice((Data){0}, fileno(file), 0, 4));
  if (is_gfxobj) INVALID(set_data_from_file_slice(data, fileno(file), 99999, 2));
  if (is_gfxobj) INVALID(set_data_from_file_slice(data, fileno(file), -1, 2));

  OK(set_data_from_file_slice(data, fileno(file), 5005, 90000));
  fclose(file);
  char start[6] = "";
  size_t size = 5;
  OK(get_data(data, &size, start));
  SAME(start, "01001");
}

void test_data(void) {
  Data data, none = {0};
  amd_comgr_data_kind_t kind;
  size_t size = 3;
  INVALID(create_data(KIND(UNDEF), &data));
  INVALID(create_data(KIND(LAST) + 1, &data));
  INVALID(create_data(KIND(BYTES), NULL));
  OK(create_data(KIND(BYTES), &data));
  OK(get_data_kind(data, &kind)), CHECK(kind == KIND(BYTES));
  INVALID(get_data_kind(none, &kind)), CHECK(kind == KIND(UNDEF));
  INVALID(get_data(data, &size, NULL));
  if (is_gfxobj) SAME(QUERY(get_data_name, data), "");
  if (is_gfxobj) INVALID(get_data_kind(data, NULL));

  INVALID(set_data(data, 0, "a"));
  INVALID(set_data(data, 1, NULL));
  INVALID(set_data(none, 1, "a"));
  OK(set_data(data, 6, "abcdef"));
  char part[] = "######";
  OK(get_data(data, &size, part)), SAME(part, "abc###"), CHECK(size == 3);
  SAME(QUERY(get_data, data), "abcdef"), CHECK(answer_size == 6);
  INVALID(get_data(data, NULL, part));
  INVALID(get_data(none, &size, NULL));

  OK(set_data_name(data, "name"));
  SAME(QUERY(get_data_name, data), "name"), CHECK(answer_size == 5);
  OK(get_data_name(data, &size, part)), SAME(part, "nam###");
  OK(set_data_name(data, NULL));
  INVALID(set_data_name(none, "name"));
  INVALID(get_data_name(data, NULL, NULL));
  test_slices(data);

  OK(release_data(data));
  INVALID(release_data(none));
  if (is_gfxobj) INVALID(release_data(data)), INVALID(get_data_kind((Data){-1}, &kind));
}

void test_sets(void) {
  Set set, none = {0};
  Data first = make_text(KIND(SOURCE), "a", "1"), second = make_text(KIND(SOURCE), "b", "2");
  Data bytes = make_text(KIND(BYTES), "c", "3"), unnamed, found;
  size_t count;
  INVALID(create_data_set(NULL));
  OK(create_data_set(&set));
  OK(data_set_add(set, first)), OK(data_set_add(set, bytes)), OK(data_set_add(set, second));
  OK(data_set_add(set, first));
  OK(create_data(KIND(INCLUDE), &unnamed)), INVALID(data_set_add(set, unnamed)), OK(release_data(unnamed));
  INVALID(data_set_add(none, first));
  INVALID(data_set_add(set, (Data){0}));
  if (is_gfxobj) INVALID(data_set_add(set, (Data){set.handle}));
  OK(release_data(first)), OK(release_data(second)), OK(release_data(bytes));

  OK(action_data_count(set, KIND(SOURCE), &count)), CHECK(count == 2);
  INVALID(action_data_count(set, KIND(UNDEF), &count));
  INVALID(action_data_count(set, KIND(SOURCE), NULL));
  INVALID(action_data_count(none, KIND(SOURCE), &count));
  INVALID(action_data_get_data(set, KIND(SOURCE), 3, &found));
  INVALID(action_data_get_data(set, KIND(UNDEF), 0, &found));
  INVALID(action_data_get_data(set, KIND(SOURCE), 0, NULL));
  OK(action_data_get_data(set, KIND(SOURCE), 1, &found)), CHECK(found.handle == second.handle);

  OK(data_set_remove(set, KIND(SOURCE)));
  OK(action_data_count(set, KIND(SOURCE), &count)), CHECK(count == 0);
  SAME(QUERY(get_data, found), "2"), OK(release_data(found));
  INVALID(data_set_remove(set, KIND(LAST) + 1));
  INVALID(data_set_remove(none, KIND(SOURCE)));
  OK(action_data_count(set, KIND(BYTES), &count)), CHECK(count == 1);
  if (is_gfxobj) OK(data_set_remove(set, KIND(UNDEF))), INVALID(release_data(bytes));
  OK(destroy_data_set(set));
  INVALID(destroy_data_set(none));
}

static void test_options(Info info) {
  const char *options[] = {"-a b", "c\\d"}, *with_null[] = {NULL};
  size_t count;
  SAME(QUERY(action_info_get_options, info), "");
  FAILS(action_info_get_option_list_count(info, &count));
  OK(action_info_set_option_list(info, options, 2));
  OK(action_info_get_option_list_count(info, &count)), CHECK(count == 2);
  SAME(QUERY(action_info_get_option_list_item, info, 1), "c\\d");
  INVALID(action_info_get_option_list_item(info, 2, &count, NULL));
  INVALID(action_info_get_option_list_item(info, 0, NULL, NULL));
  INVALID(action_info_get_option_list_count(info, NULL));
  INVALID(action_info_set_option_list(info, NULL, 1));
  if (is_gfxobj) INVALID(action_info_set_option_list(info, with_null, 1));
  FAILS(action_info_get_options(info, &count, NULL));
  INVALID(action_info_get_options(info, NULL, NULL));
  OK(action_info_set_option_list(info, NULL, 0));
  OK(action_info_get_option_list_count(info, &count)), CHECK(count == 0);
  OK(action_info_set_options(info, "-a b"));
  SAME(QUERY(action_info_get_options, info), "-a b");
  FAILS(action_info_get_option_list_item(info, 0, &count, NULL));
  INVALID(action_info_set_options((Info){0}, ""));
}

void test_infos(void) {
  Info info, none = {0};
  amd_comgr_language_t language;
  bool logging;
  INVALID(create_action_info(NULL));
  OK(create_action_info(&info));
  if (is_gfxobj) SAME(QUERY(action_info_get_isa_name, info), "");
  OK(action_info_set_isa_name(info, ISA("gfx906:xnack+:sramecc-")));
  const char *bad[] = {"gfx900", ISA("fiji"), ISA("gfx803:xnack+"), ISA("gfx906+xnack"), ISA("gfx906:xnack")};
  for (int i = 0; i < 5; i++) INVALID(action_info_set_isa_name(info, bad[i]));
  SAME(QUERY(action_info_get_isa_name, info), ISA("gfx906:xnack+:sramecc-"));
  INVALID(action_info_get_isa_name(info, NULL, NULL));
  OK(action_info_set_isa_name(info, NULL));

  OK(action_info_get_language(info, &language)), CHECK(language == AMD_COMGR_LANGUAGE_NONE);
  OK(action_info_set_language(info, AMD_COMGR_LANGUAGE_HIP));
  OK(action_info_get_language(info, &language)), CHECK(language == AMD_COMGR_LANGUAGE_HIP);
  INVALID(action_info_set_language(info, AMD_COMGR_LANGUAGE_LAST + 1));
  INVALID(action_info_get_language(info, NULL));

  OK(action_info_get_logging(info, &logging)), CHECK(!logging);
  OK(action_info_set_logging(info, true));
  OK(action_info_get_logging(info, &logging)), CHECK(logging);
  INVALID(action_info_set_logging(none, true));
  if (is_gfxobj) INVALID(action_info_get_logging(info, NULL));

  OK(action_info_set_working_directory_path(info, "a folder"));
  SAME(QUERY(action_info_get_working_directory_path, info), "a folder");
  INVALID(action_info_set_working_directory_path(none, ""));
  INVALID(action_info_get_working_directory_path(info, NULL, NULL));
  test_options(info);
  OK(destroy_action_info(info));
  INVALID(destroy_action_info(none));
}
