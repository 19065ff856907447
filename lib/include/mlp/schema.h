/* What the columns of a dataset or a model mean.
 *
 * A numeric column is one input of the network. A column with categories holds a category's index
 * in each row and becomes one input per category (one-hot).
 *
 * When a dataset meets a trained model, columns, categories, targets and classes are matched by
 * name: exactly if possible, else ignoring letter case and padding. Extra columns are ignored.
 * Where either side has no names, they are matched by position. */
#ifndef MLP_SCHEMA_H
#define MLP_SCHEMA_H

#include <mlp/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mlp_schema mlp_schema;

MLP_API mlp_status mlp_schema_create(mlp_schema **schema);
MLP_API void mlp_schema_free(mlp_schema *schema);

/* Appends a feature column; `name` may be empty, and a numeric column has 0 `categories`. With
 * `has_gaps`, NaN in the column marks a missing value, which the mean (or commonest category) of
 * the training rows fills. Without it, NaN is refused. */
MLP_API mlp_status mlp_schema_add_column(mlp_schema *schema, const char *name,
                                         const char *const *category_names, int64_t categories,
                                         int has_gaps);
/* Says what fills a gap in a model's column, in place of what training would find: a value or a
 * category's index. The column then has gaps. */
MLP_API mlp_status mlp_schema_set_fill(mlp_schema *schema, int64_t column, double fill);
/* Appends the name of a target column: one per output, or one for the column of labels. */
MLP_API mlp_status mlp_schema_add_target(mlp_schema *schema, const char *name);
/* Appends the name of the next class. */
MLP_API mlp_status mlp_schema_add_class(mlp_schema *schema, const char *name);
/* Free text that is stored with the dataset and with models trained on it. `key` is made of
 * letters, digits and underscores. A model's note "ignore_unknown" lists columns, as in "0,3",
 * in which an unknown category or an unfilled gap sets none of the inputs and is no error. */
MLP_API mlp_status mlp_schema_set_note(mlp_schema *schema, const char *key, const char *text);

MLP_API int64_t mlp_schema_columns(const mlp_schema *schema);
MLP_API const char *mlp_schema_column_name(const mlp_schema *schema, int64_t column);
MLP_API int mlp_schema_column_has_gaps(const mlp_schema *schema, int64_t column);
/* NaN if nothing fills the column's gaps. */
MLP_API double mlp_schema_column_fill(const mlp_schema *schema, int64_t column);
MLP_API int64_t mlp_schema_categories(const mlp_schema *schema, int64_t column);
MLP_API const char *mlp_schema_category_name(const mlp_schema *schema, int64_t column,
                                             int64_t category);
/* The counts of names: 0 where targets or classes have none. */
MLP_API int64_t mlp_schema_targets(const mlp_schema *schema);
MLP_API const char *mlp_schema_target_name(const mlp_schema *schema, int64_t target);
MLP_API int64_t mlp_schema_classes(const mlp_schema *schema);
MLP_API const char *mlp_schema_class_name(const mlp_schema *schema, int64_t index);
/* NULL if there is no such note. */
MLP_API const char *mlp_schema_note(const mlp_schema *schema, const char *key);
/* The key of the note after `key` in alphabetical order, or NULL. "" comes before the first. */
MLP_API const char *mlp_schema_next_note(const mlp_schema *schema, const char *key);

/* The matching rule itself: for each of `wanted`, its index among `names`, or -1 if it is absent
 * or fits several. */
MLP_API mlp_status mlp_match_names(const char *const *wanted, int64_t wanted_count,
                                   const char *const *names, int64_t name_count, int64_t *indices);

#ifdef __cplusplus
}
#endif
#endif
