;; Requests that cannot be carried out leave the hands free, and the run goes on.
(clear-all)
(define-model fumbler
  (sgp :trace-detail high)
  (define-chunks (nowhere) (flat screen-x 100 screen-y 50)))

(defun try (&rest requests)
  (dolist (request requests)
    (module-request 'manual (define-chunk-spec-fct request))
    (run 2)))

(try '(cmd press-key key a) '(cmd juggle) '(key a) '(cmd click-mouse) '(cmd execute) '(cmd punch hand left)
     '(cmd hand-to-mouse) '(cmd hand-to-home) '(cmd move-cursor loc nowhere))
(start-hands-at-home)
(start-hand-at-mouse)
(try '(cmd press-key key j) '(cmd press-key key spcae) '(cmd move-cursor loc nowhere) '(cmd move-cursor loc flat)
     '(cmd hand-to-mouse) '(cmd hand-to-home hand left) '(cmd peck hand left finger index r 3 theta -1.57))
(remove-device '("motor" "cursor" "mouse"))
(try '(cmd punch hand right finger index))
