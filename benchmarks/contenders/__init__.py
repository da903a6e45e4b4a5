"""One module a library, each imported only in a process of its own.

A module has `prepare(train)`, which builds the library's own data set and is not timed, and
`fit_and_predict(task, data, test)`, which is timed and returns a prediction for each test row.
One that returns something else has `judge(result, train, test)`, which gives its figures.
With `set_up(task, data)`, the task starts from what that returns, which is not timed either.
A task is the label of recengine's method, such as "user-knn:k=40".
"""

K = 40
