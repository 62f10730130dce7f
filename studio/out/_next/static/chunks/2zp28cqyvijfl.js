__turbopack_load_page_chunks__("/_app", [
  "static/chunks/0m6igaw21w5j3.js",
  "static/chunks/2vu2vbrlk3r2u.js",
  "static/chunks/1_njw3j_r-ro-.js",
  "static/chunks/3t9slco6f1tvr.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/2ejlcv8pfg_5b.js",
  "static/chunks/37b8lokj7znn0.js",
  "static/chunks/3_dc1tw4rnfyo.css",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
