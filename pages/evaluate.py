import recengine as rec
from dashboard import work
from dashboard.navigation import open_page
from dashboard.widgets import chart
from recengine.charts.comparison import error_bars

state = open_page("Evaluate", "Which method predicts held-out ratings best.")
chart(error_bars(work.run(rec.compare, state.ratings, ["bias", "item-knn"]).table), "RMSE")
