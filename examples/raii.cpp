/* C++: handles that free themselves, errors as exceptions, and a lambda as a callback.
 * Usage: raii [TARGET], an ODBC connection string. It remakes the table below.
 */
#include <incload/incload.h>

#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace incload
{

template <auto Free> struct deleter {
    template <typename T> void operator()(T *object) const
    {
        Free(object);
    }
};
template <typename T, auto Free> using handle = std::unique_ptr<T, deleter<Free>>;

using db = handle<incload_db, incload_db_free>;
using source = handle<incload_source, incload_source_free>;
using capture = handle<incload_capture, incload_capture_free>;
using strategy = handle<incload_strategy, incload_strategy_free>;
using pipeline = handle<incload_pipeline, incload_pipeline_free>;
using report = handle<incload_report, incload_report_free>;

class failure : public std::runtime_error
{
  public:
    explicit failure(incload_error *error)
        : std::runtime_error(incload_error_get_message(error)), error_(error, incload_error_free)
    {
    }

    incload_status status() const
    {
        return incload_error_get_status(error_.get());
    }

  private:
    std::shared_ptr<incload_error> error_; // shared, since an exception can be copied
};

// Calls a function that takes an error last, and throws that error.
template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments)
{
    incload_error *error = nullptr;

    if (function(arguments..., &error) != INCLOAD_OK)
        throw failure(error);
}

db open(const char *connection)
{
    incload_db *opened = nullptr;

    call(incload_db_open, &opened, connection);
    return db(opened);
}

report run(const pipeline &load)
{
    incload_report *result = nullptr;

    call(incload_pipeline_run, load.get(), &result);
    return report(result);
}

using block_function = std::function<void(incload_block *)>;

// An exception must not pass through the library, so it fails the run instead.
void call_block_function(void *function, incload_block *block) noexcept
{
    try {
        (*static_cast<block_function *>(function))(block);
    } catch (const std::exception &problem) {
        incload_block_fail(block, problem.what());
    }
}

} // namespace incload

namespace
{

using stock_list = std::map<std::string, int64_t>;

void show(void * /*context*/, size_t count, const char *const *names, const char *const *row)
{
    for (size_t i = 0; i < count; i++)
        std::cout << (i == 0 ? "  target: " : ", ") << names[i] << '='
                  << (row[i] ? row[i] : "NULL");
    std::cout << '\n';
}

void add_item(incload_block *block, const std::string &name, int64_t count)
{
    if (count < 0)
        throw std::range_error("the stock of " + name + " is negative");

    const size_t row = incload_block_add_row(block);
    incload_block_set_text(block, row, 0, name.data(), name.size());
    incload_block_set_integer(block, row, 1, count);
}

incload::report store(const incload::db &to, const stock_list &stock)
{
    auto next = stock.begin();
    incload::block_function fill = [&](incload_block *block) {
        for (; next != stock.end() && !incload_block_is_full(block); ++next)
            add_item(block, next->first, next->second);
    };

    const incload::source rows(
        incload_source_new_rows("stock", incload::call_block_function, &fill));
    incload_source_declare_column(rows.get(), "item", INCLOAD_TYPE_TEXT, 20, 0);
    incload_source_declare_column(rows.get(), "n", INCLOAD_TYPE_INTEGER, 0, 0);
    const incload::capture all(incload_capture_new_full(rows.get()));
    const incload::strategy replace(incload_strategy_new(INCLOAD_REPLACE));
    incload_strategy_add_key(replace.get(), "item");
    const incload::pipeline load(
        incload_pipeline_new(all.get(), replace.get(), to.get(), "incload_demo_shelf"));
    return incload::run(load);
}

void try_to_store(const incload::db &to, const stock_list &stock)
{
    try {
        const incload::report report = store(to, stock);
        std::cout << "\n  inserted: "
                  << incload_report_get_rows(report.get(), INCLOAD_ROWS_INSERTED) << '\n';
    } catch (const incload::failure &failure) {
        if (failure.status() != INCLOAD_ERROR_HOST)
            throw;
        std::cout << "\n  refused: " << failure.what() << '\n';
    }
    incload::call(incload_db_query, to.get(), "SELECT * FROM incload_demo_shelf ORDER BY 1", show,
                  nullptr);
}

} // namespace

int main(int argc, char **argv)
{
    try {
        const incload::db to =
            incload::open(argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:");

        incload::call(incload_db_execute, to.get(), "DROP TABLE IF EXISTS incload_demo_shelf");
        try_to_store(to, {{"bolt", 40}, {"nut", 25}});
        try_to_store(to, {{"bolt", 38}, {"washer", 90}});
        try_to_store(to, {{"bolt", 30}, {"washer", -1}});
    } catch (const std::exception &problem) {
        std::cerr << problem.what() << '\n';
        return EXIT_FAILURE;
    }
}
