/* Stands for another CBLAS that the host links, such as GSL's or MKL. */
static int calls;

void cblas_sgemm(void) { ++calls; }
void cblas_dgemm(void) { ++calls; }
int other_cblas_calls(void) { return calls; }
