foreach name : ['append', 'replace', 'sync', 'upsert']
  executable(name, name + '.c', dependencies: incload_dep)
endforeach
