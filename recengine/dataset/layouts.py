"""What one row of a table of ratings can hold."""

LONG, USERS_IN_ROWS, ITEMS_IN_ROWS = "long", "users-in-rows", "items-in-rows"
ITEM_LISTS = "item-lists"
