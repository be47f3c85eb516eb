;;; The stealth posture: mostly crawling, with the odd dash; it lies still for longer once it has seen an enemy.
;;; It plans the legs of legs.lisp, which is loaded first.

(clear-all)

(define-model stealth
  (sgp :esc t)

  (chunk-type crossing destination step alerted speed stance stray length rest cover)
  (define-chunks plan planned)

  (p crawl
     =goal> step plan alerted nil
     ==>
     =goal> step planned speed 2.4 stance prone stray 0.35 length 49 rest 35 cover prone)

  (p crawl-warily
     =goal> step plan alerted t
     ==>
     =goal> step planned speed 2.4 stance prone stray 0.35 length 49 rest 43 cover prone)

  (p dash
     =goal> step plan
     ==>
     =goal> step planned speed 3.8 stance standing stray 0.25 length 35 rest 42 cover prone)

  ;; About one leg in six.
  (spp dash :u -1.2))
