self.__BUILD_MANIFEST = {
  "/": [
    "static/chunks/0n_6d3kzl_8mf.js"
  ],
  "/404": [
    "static/chunks/3ht-0lg26gfy8.js"
  ],
  "/_error": [
    "static/chunks/39sob8upgivcf.js"
  ],
  "/ask": [
    "static/chunks/1rqnskopxabtu.js"
  ],
  "/benchmark": [
    "static/chunks/3njbf79nm3afs.js"
  ],
  "/clusters": [
    "static/chunks/3uxzk_73oatd2.js"
  ],
  "/evidence": [
    "static/chunks/2v-ct8lggw8ww.js"
  ],
  "/finding": [
    "static/chunks/2fj_jmiial8fe.js"
  ],
  "/findings": [
    "static/chunks/3cjo-favdwpyk.js"
  ],
  "/graph": [
    "static/chunks/1f5ywzetnxvc-.js"
  ],
  "/labels": [
    "static/chunks/0h_1fpm_l3nxx.js"
  ],
  "/pipeline": [
    "static/chunks/03z5ndx5tjkjh.js"
  ],
  "/process": [
    "static/chunks/1csobqvafozmn.js"
  ],
  "/routing": [
    "static/chunks/3_q5awx1pxm5-.js"
  ],
  "/run": [
    "static/chunks/2tatukqmo1_ck.js"
  ],
  "/runs": [
    "static/chunks/1gf_v8ya7_o38.js"
  ],
  "/session": [
    "static/chunks/30m-tbz05y73z.js"
  ],
  "/sessions": [
    "static/chunks/1vw5yksztabv3.js"
  ],
  "/settings": [
    "static/chunks/06ntnzy1n7b9k.js"
  ],
  "/team": [
    "static/chunks/02pukknsa9p6i.js"
  ],
  "__rewrites": {
    "afterFiles": [],
    "beforeFiles": [],
    "fallback": []
  },
  "sortedPages": [
    "/",
    "/404",
    "/_app",
    "/_error",
    "/ask",
    "/benchmark",
    "/clusters",
    "/evidence",
    "/finding",
    "/findings",
    "/graph",
    "/labels",
    "/pipeline",
    "/process",
    "/routing",
    "/run",
    "/runs",
    "/session",
    "/sessions",
    "/settings",
    "/team"
  ]
};self.__TURBOPACK_PAGE_BOOTSTRAP = {"/404":{"otherChunks":["static/chunks/29mrzwx3y2ecw.js","static/chunks/1r939874mti1n.js"],"runtimeModuleIds":[10783,60299]},"/ask":{"otherChunks":["static/chunks/327-pnuwnsz7l.js","static/chunks/1r939874mti1n.js","static/chunks/1uunixgmakf8i.js"],"runtimeModuleIds":[10783,91691]},"/benchmark":{"otherChunks":["static/chunks/30t468wc-e-c7.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,29622]},"/clusters":{"otherChunks":["static/chunks/2c381omo900_u.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,11174]},"/evidence":{"otherChunks":["static/chunks/0tkhgi-2pgfa2.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,71925]},"/finding":{"otherChunks":["static/chunks/23pvjs-s8cnqz.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,89769]},"/findings":{"otherChunks":["static/chunks/2zr4vb2uopk6y.js","static/chunks/1r939874mti1n.js"],"runtimeModuleIds":[10783,14347]},"/graph":{"otherChunks":["static/chunks/18-mypbw6a9ak.js","static/chunks/301o42uhb9kua.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,47225]},"/":{"otherChunks":["static/chunks/1_f7mlg0g167u.js","static/chunks/31lw-1ys7pv95.js","static/chunks/1_pvav4mypatp.js","static/chunks/1r939874mti1n.js"],"runtimeModuleIds":[10783,55075]},"/labels":{"otherChunks":["static/chunks/0ejhz9ce3v080.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,78964]},"/pipeline":{"otherChunks":["static/chunks/3y92l-0jz71lp.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,69284]},"/process":{"otherChunks":["static/chunks/1ff3dg3exulhz.js","static/chunks/0q4te9jjr7gcd.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js","static/chunks/301o42uhb9kua.js"],"runtimeModuleIds":[10783,65637]},"/routing":{"otherChunks":["static/chunks/3-_1fff0lzbni.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,97572]},"/run":{"otherChunks":["static/chunks/1v0btvuy_-6yx.js","static/chunks/1_pvav4mypatp.js","static/chunks/1uunixgmakf8i.js","static/chunks/1r939874mti1n.js"],"runtimeModuleIds":[10783,32411]},"/runs":{"otherChunks":["static/chunks/1uxd2is8y7ngc.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,2941]},"/session":{"otherChunks":["static/chunks/447w_2ke_rb8h.js","static/chunks/1_pvav4mypatp.js","static/chunks/1zmgfr5yijekt.js","static/chunks/1r939874mti1n.js"],"runtimeModuleIds":[10783,35008]},"/sessions":{"otherChunks":["static/chunks/1skdej35hm2zu.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,77521]},"/settings":{"otherChunks":["static/chunks/28xummk0xved-.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,6424]},"/team":{"otherChunks":["static/chunks/3n5mt7do0577d.js","static/chunks/1r939874mti1n.js","static/chunks/1_pvav4mypatp.js"],"runtimeModuleIds":[10783,54036]},"/_app":{"otherChunks":["static/chunks/0m6igaw21w5j3.js","static/chunks/2vu2vbrlk3r2u.js","static/chunks/1_njw3j_r-ro-.js","static/chunks/3t9slco6f1tvr.js","static/chunks/1r939874mti1n.js","static/chunks/2ejlcv8pfg_5b.js","static/chunks/37b8lokj7znn0.js","static/chunks/3_dc1tw4rnfyo.css"],"runtimeModuleIds":[10783,94757]},"/_error":{"otherChunks":["static/chunks/1vf6_00s44ll2.js","static/chunks/1r939874mti1n.js"],"runtimeModuleIds":[10783,80184]}};self.__TURBOPACK_CHUNK_LOADING_GLOBAL = "TURBOPACK";self.__BUILD_MANIFEST_CB && self.__BUILD_MANIFEST_CB()