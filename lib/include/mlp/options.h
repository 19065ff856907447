/* Settings for a network and its training, by name. The names are the command line's flags with
 * underscores for dashes; docs/training.md lists them. */
#ifndef MLP_OPTIONS_H
#define MLP_OPTIONS_H

#include <mlp/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Holds only what was set. Wherever options are taken, NULL means none. */
typedef struct mlp_options mlp_options;

MLP_API mlp_status mlp_options_create(mlp_options **options);
MLP_API void mlp_options_free(mlp_options *options);

/* Sets any option from text, as in ("hidden", "256,128") or ("lr", "1e-3"). An unknown name or a
 * value out of range is refused here. */
MLP_API mlp_status mlp_options_set(mlp_options *options, const char *name, const char *value);
MLP_API mlp_status mlp_options_set_int(mlp_options *options, const char *name, int64_t value);
MLP_API mlp_status mlp_options_set_real(mlp_options *options, const char *name, double value);

/* The table of options, for help texts and bindings. */
MLP_API int64_t mlp_option_count(void);
MLP_API const char *mlp_option_name(int64_t index);
MLP_API const char *mlp_option_group(int64_t index);   /* a heading, such as "Optimizer" */
MLP_API const char *mlp_option_default(int64_t index); /* "false" marks an on/off switch */
MLP_API const char *mlp_option_help(int64_t index);

#ifdef __cplusplus
}
#endif
#endif
