;; Models see a change in the order that they installed the window, and the topmost clickable item takes a click.
(clear-all)
(defun on-map (text point) (model-output "~a clicked at ~a" text point))
(defun on-button (number) (model-output "button ~a" number))

(define-model watcher (sgp :seed (1 0) :trace-detail low))
(define-model clicker
  (sgp :seed (2 0) :trace-detail low :needs-mouse t :process-cursor t)
  (chunk-type job ready)
  (define-chunks (job isa job))
  (goal-focus job)
  (p seek =goal> ready nil ?visual-location> - buffer requested ?manual> state free ?visual> state free
   ==> +visual-location> :attended nil - kind cursor screen-x lowest)
  (p point =goal> ready nil =visual-location> ?visual-location> buffer requested ?manual> state free ?visual> state free
   ==> =goal> ready t
       +manual> cmd move-cursor loc =visual-location
       +visual> cmd assign-finst location =visual-location)
  (p click =goal> ready t ?manual> state free ==> =goal> ready nil +manual> cmd click-mouse))

(let ((window (open-exp-window "Atlas" :visible nil :x 10 :y 20)))
  (with-model clicker (install-device window) (start-hand-at-mouse))
  (with-model watcher (install-device window))
  (add-image-to-exp-window window "map" "map.gif" :x 0 :y 0 :width 121 :height 200 :action 'on-map)
  (add-button-to-exp-window window :x 70 :y 10 :width 30 :action '(on-button 1))
  (add-image-to-exp-window window "glass" "glass.gif" :x 60 :y 0 :width 60 :height 40 :clickable nil)
  (run 2.5)
  (with-model clicker (print-visicon))
  (close-exp-window window)
  (run-full-time 0.01)
  (with-model watcher (print-visicon)))
