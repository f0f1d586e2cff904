// The source that report.s claims to come from.
int kernel(int id) {
  int zero = 0;
  int sum = id + zero; // the peak
  return sum;
}
