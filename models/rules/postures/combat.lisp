;;; The combat posture: always in bounds, low between them, with the odd crawl; more cautious once it has seen an enemy.
;;; It plans the legs of legs.lisp, which is loaded first.

(clear-all)

(define-model combat
  (sgp :esc t)

  (chunk-type crossing destination step alerted speed stance stray length rest cover)
  (define-chunks plan planned)

  (p bound
     =goal> step plan alerted nil
     ==>
     =goal> step planned speed 3.5 stance standing stray 0.35 length 38 rest 36 cover crouching)

  (p bound-warily
     =goal> step plan alerted t
     ==>
     =goal> step planned speed 3.1 stance standing stray 0.45 length 35 rest 40 cover prone)

  (p crawl
     =goal> step plan
     ==>
     =goal> step planned speed 2.4 stance prone stray 0.35 length 40 rest 30 cover prone)

  ;; About one leg in six.
  (spp crawl :u -1.2))
