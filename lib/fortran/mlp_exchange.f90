! Import and export (exchange.h), along with all of the module mlp.
include 'generated/mlp_exchange_c.f90'
include 'generated/mlp_exchange_calls.f90'

module mlp_exchange
  use mlp
  use mlp_exchange_f_calls
end module
